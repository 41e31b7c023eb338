__device__ int frame;
