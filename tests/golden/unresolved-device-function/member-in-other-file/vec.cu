#include "vec.cuh"
__device__ float Vec::norm(const Vec &other, unsigned int steps) const { return x * other.x * steps; }
