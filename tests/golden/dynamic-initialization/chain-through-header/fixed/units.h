#pragma once
#define HD __host__ __device__
#define UP float3{0, 1, 0}
namespace units {
static constexpr float metre = 100.0f;
static float drift = 0.0f;
static constexpr float second = 60.0f;
template <class T>
HD constexpr T square(T v) { return v * v; }
constexpr float area(float side);
constexpr float area(float side) { return square(side * metre); }
}
