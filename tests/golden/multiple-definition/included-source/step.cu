__global__ void step(int *v) { ++*v; }
