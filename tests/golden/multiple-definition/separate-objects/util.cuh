#pragma once
namespace img {
struct Pixel {
    float value;
    __host__ __device__ float half() const;
};
__host__ __device__ float Pixel::half() const { return value / 2; }

template <class T> __device__ T top();
template <> __device__ float top<float>() { return 1.0f; }

__global__ void dim(Pixel *p);
__global__ void dim(Pixel *p) { p->value = p->half() * top<float>(); }
}
