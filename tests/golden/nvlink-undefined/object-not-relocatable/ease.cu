#include "ease.cuh"
__device__ float anim::ease(float t) { return t * t; }
