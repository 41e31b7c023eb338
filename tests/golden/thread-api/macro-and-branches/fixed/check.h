#include <cuda_runtime.h>

void report(const char *what, cudaError_t status);
#define WAIT(what) \
  report(what, cudaDeviceSynchronize())  // cudaThreadSynchronize blocks
