#include "fill.cuh"
namespace ops {
template <class T, int N> __global__ void fill(T *v) { *v = N; }
template __global__ void fill<float, 4>(float *);
}
