namespace ops {
template <class T> __global__ void pair_sum(T *values) {
    extern __shared__ volatile T partial[];
    partial[threadIdx.x] = values[threadIdx.x];
    __syncthreads();
    values[threadIdx.x] += partial[threadIdx.x ^ 1];
}
}
