__host__ __device__ float gain(float x);

__global__ void amplify(float *v) { *v = gain(*v); }
