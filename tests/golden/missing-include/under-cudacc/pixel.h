#pragma once

struct Pixel {
#ifdef __CUDACC__
    __device__ void set(__half value);
#endif
};
