#pragma once
struct Vec {
    float x;
    __device__ float norm(const Vec &other, unsigned steps) const;
};
