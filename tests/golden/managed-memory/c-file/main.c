#include <cuda_runtime_api.h>

void place(float *data, int device) {
  cudaMemAdvise(data, 64, cudaMemAdviseSetReadMostly, device);
  cudaMemPrefetchAsync(data, 64, device, 0);
}
