#include <cuda_runtime.h>
#include "device_prop_compat.h"

#define MEGAHERTZ(p) (devicePropAttribute((p), cudaDevAttrMemoryClockRate) / 1000)

struct Budget {
  int clockRate;
};
struct Gpu {
  cudaDeviceProp properties[2];
};
const cudaDeviceProp &best();

template <class Properties> bool is_usable(const Properties &it) { return devicePropAttribute(it, cudaDevAttrComputeMode) != cudaComputeModeProhibited; }

int score(const Gpu *gpu, const cudaDeviceProp *first, Budget &budget) {
  budget.clockRate = devicePropAttribute(gpu->properties[1], cudaDevAttrClockRate);
#ifdef VERBOSE
  budget.clockRate += devicePropAttribute(*first, cudaDevAttrKernelExecTimeout);
#endif
  return MEGAHERTZ(*first) + !devicePropAttribute(*first, cudaDevAttrGpuOverlap) + devicePropMultiDeviceLaunch(best()) + is_usable(*first);
}
