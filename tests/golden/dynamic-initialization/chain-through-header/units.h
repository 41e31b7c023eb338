#pragma once
#define HD __host__ __device__
#define UP make_float3(0, 1, 0)
namespace units {
static float metre = 100.0f, drift = 0.0f, second = 60.0f;
template <class T>
HD inline T square(T v) { return v * v; }
inline float area(float side);
inline float area(float side) { return square(side * metre); }
}
