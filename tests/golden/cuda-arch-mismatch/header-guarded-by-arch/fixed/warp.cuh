#pragma once
#ifdef __CUDACC__
__constant__ int lanes = 32;
inline __device__ int lane() { return threadIdx.x % lanes; }
#endif
