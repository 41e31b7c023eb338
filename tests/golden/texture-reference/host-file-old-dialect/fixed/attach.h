#ifndef ATTACH_H
#define ATTACH_H

#ifdef WITH_CUDA
#include <cuda_runtime.h>
#include "texref_compat.cuh"

int attach(const textureReference *ref, const float *memory);
#endif

#endif
