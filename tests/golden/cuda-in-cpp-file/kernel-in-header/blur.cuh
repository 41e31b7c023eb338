#pragma once
__global__ void blur(float *v) { v[threadIdx.x] /= 2; }
