#include <cuda_runtime.h>
__global__ void idle();
int main() { idle<<<1, 1>>>(); }
