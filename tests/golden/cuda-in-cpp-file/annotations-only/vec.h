#pragma once
struct Vec {
    float x;
    __host__ __device__ float twice() const { return 2 * x; }
};
