namespace ops {
template <class T> __global__ void pair_sum(T *values) {
    static_assert(alignof(T) <= 16, "partial_bytes needs more alignment");
    extern __shared__ __align__(16) unsigned char partial_bytes[];
    volatile T *partial = reinterpret_cast<volatile T *>(partial_bytes);
    partial[threadIdx.x] = values[threadIdx.x];
    __syncthreads();
    values[threadIdx.x] += partial[threadIdx.x ^ 1];
}
}
