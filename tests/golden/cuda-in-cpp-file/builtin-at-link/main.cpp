#include <cuda_runtime.h>
#include <device_launch_parameters.h>
__global__ void stamp(int *v) { v[threadIdx.x] = 1; }
int main() {}
