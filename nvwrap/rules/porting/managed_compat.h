/* cudaMemAdvise and cudaMemPrefetchAsync with a device number, as before CUDA 13.0.
   Written by nvwrap, and yours to edit and ship under your project's licence. */
#ifndef MANAGED_COMPAT_H
#define MANAGED_COMPAT_H

#include <cuda.h>
#include <cuda_runtime_api.h>

#if CUDART_VERSION >= 13000
/* In C++ the old forms are overloads. In C they take the names over. */
#ifdef __cplusplus
#define MANAGED_OLD_FORM(name) name
#else
#define MANAGED_OLD_FORM(name) name##_old
#endif

static __inline struct cudaMemLocation managedLocation(int ordinal) {
  struct cudaMemLocation location = {cudaMemLocationTypeDevice, 0};
  if (ordinal == cudaCpuDeviceId) location.type = cudaMemLocationTypeHost;
  else location.id = ordinal;
  return location;
}

static __inline cudaError_t MANAGED_OLD_FORM(cudaMemAdvise)(const void *memory, size_t bytes,
                                                            enum cudaMemoryAdvise advice, int ordinal) {
  /* These three ignored the number, so it may not be a device's. */
  if (advice == cudaMemAdviseSetReadMostly || advice == cudaMemAdviseUnsetReadMostly ||
      advice == cudaMemAdviseUnsetPreferredLocation)
    ordinal = cudaCpuDeviceId;
  return cudaMemAdvise(memory, bytes, advice, managedLocation(ordinal));
}

static __inline cudaError_t MANAGED_OLD_FORM(cudaMemPrefetchAsync)(const void *memory, size_t bytes, int ordinal,
                                                                   cudaStream_t stream) {
  return cudaMemPrefetchAsync(memory, bytes, managedLocation(ordinal), 0, stream);
}

static __inline CUmemLocation managedDriverLocation(CUdevice ordinal) {
  CUmemLocation location = {CU_MEM_LOCATION_TYPE_DEVICE, 0};
  if (ordinal == CU_DEVICE_CPU) location.type = CU_MEM_LOCATION_TYPE_HOST;
  else location.id = ordinal;
  return location;
}

static __inline CUresult MANAGED_OLD_FORM(cuMemAdvise)(CUdeviceptr memory, size_t bytes, CUmem_advise advice,
                                                       CUdevice ordinal) {
  return cuMemAdvise(memory, bytes, advice, managedDriverLocation(ordinal));
}

static __inline CUresult MANAGED_OLD_FORM(cuMemPrefetchAsync)(CUdeviceptr memory, size_t bytes, CUdevice ordinal,
                                                              CUstream stream) {
  return cuMemPrefetchAsync(memory, bytes, managedDriverLocation(ordinal), 0, stream);
}

#ifdef __cplusplus
static inline cudaError_t cudaMemPrefetchAsync(const void *memory, size_t bytes, int ordinal) {
  return cudaMemPrefetchAsync(memory, bytes, managedLocation(ordinal), 0, 0);
}
#else
#undef cudaMemPrefetchAsync
#undef cuMemAdvise
#undef cuMemPrefetchAsync
#define cudaMemAdvise cudaMemAdvise_old
#define cudaMemPrefetchAsync cudaMemPrefetchAsync_old
#define cuMemAdvise cuMemAdvise_old
#define cuMemPrefetchAsync cuMemPrefetchAsync_old
#endif
#undef MANAGED_OLD_FORM
#endif

#endif
