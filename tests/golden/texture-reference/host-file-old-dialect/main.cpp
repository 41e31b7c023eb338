#include "attach.h"

int texture;

int attach(const textureReference *ref, const float *memory) {
  cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  return cudaBindTexture(0, ref, memory, &format);
}
