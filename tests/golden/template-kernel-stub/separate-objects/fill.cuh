#pragma once
namespace ops { template <class T, int N> __global__ void fill(T *v); }
