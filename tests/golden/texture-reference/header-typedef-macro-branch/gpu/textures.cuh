#pragma once

typedef texture<float, 2, cudaReadModeElementType> Image;
using Picture = Image;

Image image, unused;
namespace gfx {
static Picture smooth(true, cudaFilterModeLinear, cudaAddressModeWrap);  // tiles
}

#if TWO_DIMENSIONS
texture<uint4, 2> nodes;
#define FETCH(i) tex2D(nodes, i, 0).x
#else
texture<uint4, 1> nodes;
#define FETCH(i) tex1Dfetch(nodes, i).x
#endif

__device__ inline float sample(texture<float, 2> from) { return tex2D(from, 0.5f, 0.5f); }
