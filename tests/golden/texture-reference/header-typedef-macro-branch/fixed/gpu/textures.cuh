#pragma once
#include "../texref_compat.cuh"

typedef texture<float, 2, cudaReadModeElementType> Image;
using Picture = Image;

TEXREF Image image, unused;
namespace gfx {
static TEXREF Picture smooth;  // tiles
TEXREF_INIT(smooth, true, cudaFilterModeLinear, cudaAddressModeWrap);
}

#if TWO_DIMENSIONS
TEXREF texture<uint4, 2> nodes;
#define FETCH(i) tex2D(nodes, i, 0).x
#else
TEXREF texture<uint4, 1> nodes;
#define FETCH(i) tex1Dfetch(nodes, i).x
#endif

__device__ inline float sample(texture<float, 2> from) { return tex2D(from, 0.5f, 0.5f); }
