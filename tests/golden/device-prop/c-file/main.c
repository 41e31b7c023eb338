#include <cuda_runtime_api.h>

int kilohertz(int device) {
  struct cudaDeviceProp properties;
  cudaGetDeviceProperties(&properties, device);
  return properties.clockRate;
}
