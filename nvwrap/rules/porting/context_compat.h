/* cuCtxCreate with three arguments, as before CUDA 13.0.
   Written by nvwrap, and yours to edit and ship under your project's licence. */
#ifndef CONTEXT_COMPAT_H
#define CONTEXT_COMPAT_H

#include <cuda.h>

#if CUDA_VERSION >= 13000
#ifdef __cplusplus
static inline CUresult cuCtxCreate(CUcontext *created, unsigned flags, CUdevice ordinal) {
  return cuCtxCreate(created, (CUctxCreateParams *)0, flags, ordinal);
}
#else
#undef cuCtxCreate
#define cuCtxCreate(created, flags, ordinal) cuCtxCreate_v4(created, 0, flags, ordinal)
#endif
#endif

#endif
