#include <cuda_runtime.h>

#define MEGAHERTZ(p) ((p).memoryClockRate / 1000)

struct Budget {
  int clockRate;
};
struct Gpu {
  cudaDeviceProp properties[2];
};
const cudaDeviceProp &best();

template <class Properties> bool is_usable(const Properties &it) { return it.computeMode != cudaComputeModeProhibited; }

int score(const Gpu *gpu, const cudaDeviceProp *first, Budget &budget) {
  budget.clockRate = gpu->properties[1].clockRate;
#ifdef VERBOSE
  budget.clockRate += first->kernelExecTimeoutEnabled;
#endif
  return MEGAHERTZ(*first) + !first->deviceOverlap + best().cooperativeMultiDeviceLaunch + is_usable(*first);
}
