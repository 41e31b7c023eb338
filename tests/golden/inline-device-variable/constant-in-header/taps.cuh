#pragma once
namespace filter {
inline constexpr __device__ float taps[3] = {1, 2, 1};
}
