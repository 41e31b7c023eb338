#pragma once

__device__ inline float atomicMin(float *address, float value) {
    int *cell = reinterpret_cast<int *>(address);
    int seen = *static_cast<volatile int *>(cell);
    while (value < __int_as_float(seen)) {
        const int expected = seen;
        seen = atomicCAS(cell, expected, __float_as_int(value));
        if (seen == expected) break;
    }
    return __int_as_float(seen);
}

namespace geo {
template <class T> __global__ void lowest(const T *values, T *result, int *count) {
    atomicMin(count, 3);
    atomicMin(result, values[threadIdx.x]);
}
}
