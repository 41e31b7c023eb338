extern "C" void gpu_start(int);
void warm_up() { gpu_start(1); }
