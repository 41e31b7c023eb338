#pragma once
#ifdef __CUDA_ARCH__
__constant__ int lanes = 32;
inline __device__ int lane() { return threadIdx.x % lanes; }
#endif
