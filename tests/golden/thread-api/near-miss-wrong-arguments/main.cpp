#include <cuda_runtime_api.h>
void finish() { cudaThreadSynchronize(1); }
