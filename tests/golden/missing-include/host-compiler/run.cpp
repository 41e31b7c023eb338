void run(cudaStream_t stream);
std::unique_ptr<int> held;
