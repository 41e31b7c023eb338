#include "check.h"

struct Pool {
  void cudaThreadExit();
};

void finish(Pool &pool) {
  WAIT("cudaThreadSynchronize");
#ifdef PROFILE
  cudaThreadSetLimit(cudaLimitStackSize, 4096);
#endif
#if CUDART_VERSION >= 4000
  cudaDeviceReset();
#else
  cudaThreadExit();
#endif
  pool.cudaThreadExit();
  ::cudaThreadExit();
}
