#include <cuda_fp16.h>

struct Row { const __half *values; };
__device__ inline float norm(Row row, float sum) {
    sum += row.values[0];
    if (row.values[1] > 0) sum = 1;
    return sqrt(row.values[2]) + sum;
}
