#pragma once
namespace geo {
class Plane {
    float slope_, offset_;

public:
    // Through (0, offset).
    __host__ __device__ constexpr Plane(float slope, float offset) : slope_(slope), offset_(offset) {}
    __device__ float at(float x) const { return slope_ * x + offset_; }
};
}
