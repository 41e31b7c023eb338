#pragma once

namespace geo {
template <class T> __global__ void lowest(const T *values, T *result, int *count) {
    atomicMin(count, 3);
    atomicMin(result, values[threadIdx.x]);
}
}
