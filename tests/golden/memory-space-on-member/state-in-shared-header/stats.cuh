struct Stats {
    static __device__ int hits;
};
