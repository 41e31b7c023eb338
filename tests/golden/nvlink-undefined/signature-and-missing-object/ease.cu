__device__ float ease(const float *t) { return *t; }
