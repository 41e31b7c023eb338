#include <cuda_runtime_api.h>
void place(float *data, cudaMemLocation to) {
  cudaMemAdvise(data, 64, cudaMemAdviseSetReadMostly, to);
  cudaMemset(data);
}
