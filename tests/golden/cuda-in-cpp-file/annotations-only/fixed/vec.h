#pragma once
#include <cuda_runtime.h>
struct Vec {
    float x;
    __host__ __device__ float twice() const { return 2 * x; }
};
