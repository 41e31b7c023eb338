#include <cuda_fp16.h>

struct Row { const __half *values; };
__device__ inline float norm(Row row, float sum) {
    sum += __half2float(row.values[0]);
    if (__half2float(row.values[1]) > 0) sum = 1;
    return sqrt(__half2float(row.values[2])) + sum;
}
