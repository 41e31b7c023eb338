#pragma once
namespace anim { __device__ float ease(float t); }
