#pragma once
namespace filter {
static constexpr __device__ float taps[3] = {1, 2, 1};
}
