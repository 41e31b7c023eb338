#include <cuda_runtime_api.h>
#include "device_prop_compat.h"

int kilohertz(int device) {
  struct cudaDeviceProp properties;
  cudaGetDeviceProperties(&properties, device);
  return devicePropAttribute(properties, cudaDevAttrClockRate);
}
