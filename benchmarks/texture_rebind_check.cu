// Uses texture references in every way that texref_compat.cuh supports and prints what the GPU read.
// Built with CUDA 11.8 it uses the real references, so two builds must print the same.
#include <stdio.h>
#include <stdlib.h>

#include "texref_compat.cuh"

#define CHECK(call)                                                              \
  do {                                                                           \
    cudaError_t status = (call);                                                 \
    if (status) printf("line %d: %s\n", __LINE__, cudaGetErrorName(status));     \
    cudaGetLastError();                                                          \
  } while (0)

TEXREF texture<float> flat;
TEXREF texture<float, 2> image, smooth, halves;
TEXREF_INIT(smooth, 1, cudaFilterModeLinear, cudaAddressModeWrap);
TEXREF_INIT(halves, 0, cudaFilterModePoint, cudaAddressModeBorder, cudaCreateChannelDescHalf());
TEXREF texture<uchar2, 2, cudaReadModeNormalizedFloat> bytes;
TEXREF texture<float, 3> volume;
TEXREF texture<float, cudaTextureType2DLayered> layers;
TEXREF texture<float, cudaTextureTypeCubemap> cube;
TEXREF surface<void, 2> canvas;

__device__ float results[8];
__device__ float table[4] = {5, 6, 7, 8};

__global__ void stall(long long cycles) {
  for (long long start = clock64(); clock64() - start < cycles;) {
  }
}
__device__ float by_value(texture<float> ref, int i) { return tex1Dfetch(ref, i); }
__global__ void read_flat(int slot, int i) { results[slot] = by_value(flat, i); }
__global__ void read_image(int slot, float x, float y) { results[slot] = tex2D(image, x, y); }
__global__ void paint(float value) { surf2Dwrite(value, canvas, 0, 0); }
__global__ void read_levels() {
  results[0] = tex2DLod(image, 0.3f, 0.3f, 0);
  results[1] = tex2DLod(image, 0.3f, 0.3f, 1);
  results[2] = tex2DLod(image, 0.3f, 0.3f, 0.5f);
  results[3] = tex2DGrad(image, 0.3f, 0.3f, make_float2(0.5f, 0), make_float2(0, 0.5f));
}
__global__ void read_shapes() {
  results[0] = tex2D(smooth, 1.3f, 0.4f);
  results[1] = tex2D(halves, 1, 0) + tex2D(halves, -3, 0);
  results[2] = tex2D(bytes, 1, 0).y;
  results[3] = tex3D(volume, 1, 2, 9);
  results[4] = tex2DLayered(layers, 1, 1, 2);
  results[5] = texCubemap(cube, 0.2f, 1, 0.3f);
  results[6] = tex2Dgather(image, 2, 2).z;
  results[7] = tex2Dgather(bytes, 1, 1, 1).x;
}

static void show(const char *label) {
  float host[8];
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
  CHECK(cudaMemcpyFromSymbol(host, results, sizeof host));
  printf("%-18s", label);
  for (int i = 0; i < 8; i++) printf(" %g", host[i]), host[i] = 0;
  printf("\n");
  fflush(stdout);
  CHECK(cudaMemcpyToSymbol(results, host, sizeof host));
  CHECK(cudaDeviceSynchronize());
}

static float *counting(float first) {
  static float values[4096];
  for (int i = 0; i < 4096; i++) values[i] = first + i;
  return values;
}

static float *new_memory(float first, size_t count = 4096) {
  float *memory;
  CHECK(cudaMalloc(&memory, count * sizeof(float)));
  CHECK(cudaMemcpy(memory, counting(first), (count < 4096 ? count : 4096) * sizeof(float), cudaMemcpyHostToDevice));
  return memory;
}

static void fill(cudaArray_t array, float first, int side, int depth) {
  cudaMemcpy3DParms copy = cudaMemcpy3DParms();
  copy.srcPtr = make_cudaPitchedPtr(counting(first), side * sizeof(float), side, side);
  copy.dstArray = array;
  copy.extent = make_cudaExtent(side, side, depth ? depth : 1);
  copy.kind = cudaMemcpyHostToDevice;
  CHECK(cudaMemcpy3D(&copy));
}

static cudaArray_t new_array(float first, int side, int depth = 0, unsigned flags = 0) {
  cudaArray_t array;
  CHECK(cudaMalloc3DArray(&array, &image.channelDesc, make_cudaExtent(side, side, depth), flags));
  fill(array, first, side, depth);
  return array;
}

static void linear_memory() {
  float *memory = new_memory(100), *symbol;
  size_t offset = 1, again = 2;
  const textureReference *found;
  const cudaChannelFormatDesc format = flat.channelDesc;
  flat.channelDesc = format;
  CHECK(cudaGetTextureReference(&found, &flat));
  CHECK(cudaBindTexture(&offset, found, memory + 3, &format, 40));
  CHECK(cudaGetTextureAlignmentOffset(&again, found));
  printf("offsets %d %d\n", (int)offset, (int)again);
  read_flat<<<1, 1>>>(0, 12);
  read_flat<<<1, 1>>>(1, 13);
  CHECK(cudaBindTexture(NULL, flat, memory, 10));  // not a whole number of texels
  read_flat<<<1, 1>>>(2, 1);
  read_flat<<<1, 1>>>(3, 2);
  CHECK(cudaGetSymbolAddress((void **)&symbol, table));
  CHECK(cudaBindTexture(&offset, flat, symbol, sizeof table));
  read_flat<<<1, 1>>>(4, 3 + offset / sizeof(float));
  CHECK(cudaBindTexture(NULL, flat, memory, 1 << 20));  // more than there is
  flat.filterMode = cudaFilterModeLinear;
  flat.normalized = 1;
  read_flat<<<1, 1>>>(5, 4095);
  flat.filterMode = cudaFilterModePoint;
  flat.normalized = 0;
  CHECK(cudaBindTexture2D(&offset, image, memory + 8, 16, 4, 512));
  read_image<<<1, 1>>>(6, 9, 2);
  read_image<<<1, 1>>>(7, 99, 99);
  show("linear memory");

  CHECK(cudaBindTexture(NULL, flat, memory + 1, 40));  // misaligned, with nowhere to say so
  CHECK(cudaBindTexture(NULL, flat, memory, 0));
  read_flat<<<1, 1>>>(0, 0);
  CHECK(cudaUnbindTexture(flat));
  CHECK(cudaGetTextureAlignmentOffset(&again, &flat));
  float *huge = new_memory(7, (size_t)3 << 28);
  CHECK(cudaBindTexture(NULL, flat, huge));
  read_flat<<<1, 1>>>(1, 5);
  show("edge cases");
  CHECK(cudaFree(huge));
}

static void shapes() {
  float *memory = new_memory(1.001f);
  CHECK(cudaBindTextureToArray(smooth, new_array(10, 4)));
  CHECK(cudaBindTexture2D(NULL, halves, memory, 4, 4, 512));
  CHECK(cudaBindTexture2D(NULL, bytes, memory, 4, 4, 512));
  CHECK(cudaBindTextureToArray(volume, new_array(200, 4, 4)));
  CHECK(cudaBindTextureToArray(layers, new_array(300, 4, 3, cudaArrayLayered)));
  CHECK(cudaBindTextureToArray(cube, new_array(400, 4, 6, cudaArrayCubemap)));
  CHECK(cudaBindTextureToArray(image, new_array(500, 4, 0, cudaArrayTextureGather)));
  read_shapes<<<1, 1>>>();
  show("shapes");
}

static void mipmaps() {
  cudaMipmappedArray_t pyramid;
  CHECK(cudaMallocMipmappedArray(&pyramid, &image.channelDesc, make_cudaExtent(4, 4, 0), 2));
  for (int level = 0; level < 2; level++) {
    cudaArray_t array;
    CHECK(cudaGetMipmappedArrayLevel(&array, pyramid, level));
    fill(array, 100 * (level + 1), 4 >> level, 0);
  }
  image.normalized = 1;
  CHECK(cudaBindTextureToMipmappedArray(image, pyramid));
  read_levels<<<1, 1>>>();
  show("mipmap defaults");
  image.maxMipmapLevelClamp = 1;
  image.mipmapFilterMode = cudaFilterModeLinear;
  read_levels<<<1, 1>>>();
  show("mipmap levels");
  CHECK(cudaFreeMipmappedArray(pyramid));
  image.normalized = 0;
}

// Freed memory and arrays come back at the same addresses with other shapes.
static void reuse() {
  for (int round = 0; round < 4; round++) {
    cudaArray_t array = new_array(100 * round, 8 << round % 2, 0, cudaArraySurfaceLoadStore);
    float *memory = new_memory(1000 * round, 64 << round % 2);
    CHECK(cudaBindSurfaceToArray(canvas, array));
    paint<<<1, 1>>>(round + 0.5f);
    CHECK(cudaBindTextureToArray(image, array));
    CHECK(cudaBindTexture(NULL, flat, memory));
    read_image<<<1, 1>>>(round, round < 2 ? 99 : 0, round < 2 ? 99 : 0);
    read_flat<<<1, 1>>>(4 + round, 63);
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaFreeArray(array));
    CHECK(cudaFree(memory));
    image.addressMode[2] = round % 2 ? cudaAddressModeClamp : cudaAddressModeBorder;
  }
  show("reuse");
}

// The same where the header does not see the free, as in a library or a C file.
#undef cudaFreeArray
static void unseen_frees() {
  int wrong = 0;
  for (int round = 0; round < 400; round++) {
    const int side = 4 << round % 5;
    float read[2];
    cudaArray_t array = new_array(round, side, 0, cudaArraySurfaceLoadStore);
    CHECK(cudaBindSurfaceToArray(canvas, array));
    CHECK(cudaBindTextureToArray(image, array));
    paint<<<1, 1>>>(-round);
    read_image<<<1, 1>>>(0, 0, 0);
    read_image<<<1, 1>>>(1, 99, 99);
    CHECK(cudaMemcpyFromSymbol(read, results, sizeof read));
    wrong += read[0] != -round || read[1] != round + side * side - 1;
    CHECK(cudaFreeArray(array));
    if (round % 7 == 0) image.addressMode[2] = round % 2 ? cudaAddressModeClamp : cudaAddressModeBorder;
  }
  printf("wrong reads after unseen frees: %d\n", wrong);
  show("unseen frees");
}

// More bindings than the cache holds, while another reference stays bound.
static void many_bindings() {
  float *memory = new_memory(0);
  CHECK(cudaBindTextureToArray(image, new_array(70, 4)));
  for (int count = 1; count <= 1000; count++) {
    CHECK(cudaBindTexture(NULL, flat, memory, count * sizeof(float)));
    read_flat<<<1, 1>>>(count % 7, count - 1);
  }
  read_image<<<1, 1>>>(7, 1, 1);
  show("many bindings");
}

// Each launch waits in its queue while the next bind happens.
static void queued(const char *label, cudaStream_t first, cudaStream_t second) {
  float *memory[8];
  for (int i = 0; i < 8; i++) memory[i] = new_memory(10 * i + 10);
  CHECK(cudaDeviceSynchronize());
  for (int pass = 0; pass < 2; pass++) {  // the second pass finds its objects cached
    for (int i = 0; i < 8; i++) {
      cudaStream_t stream = i % 2 ? first : second;
      CHECK(cudaBindTexture(NULL, flat, memory[i], 64));
      if (i % 4 < 2) stall<<<1, 1, 0, stream>>>(5000000);
      read_flat<<<1, 1, 0, stream>>>(i, pass);
    }
    show(label);
  }
}

static void resets() {
  for (int round = 0; round < 3; round++) {
    CHECK(cudaDeviceReset());
    image.filterMode = round % 2 ? cudaFilterModeLinear : cudaFilterModePoint;  // its array went with the reset
    CHECK(cudaBindTexture(NULL, flat, new_memory(round), 64));
    CHECK(cudaBindTextureToArray(image, new_array(10 * round, 4)));
    read_flat<<<1, 1>>>(0, 1);
    read_image<<<1, 1>>>(1, 1.25f, 1.25f);
    show("after a reset");
  }
}

int main() {
  linear_memory();
  shapes();
  mipmaps();
  reuse();
  unseen_frees();
  many_bindings();
  cudaStream_t streams[2];
  for (int i = 0; i < 2; i++) CHECK(cudaStreamCreate(&streams[i]));
  queued("blocking", streams[0], streams[1]);
  queued("per-thread", cudaStreamPerThread, 0);
#if TEXREF_NONBLOCKING_STREAMS
  for (int i = 0; i < 2; i++) CHECK(cudaStreamCreateWithFlags(&streams[i], cudaStreamNonBlocking));
  queued("non-blocking", streams[0], streams[1]);
#endif
  resets();
}
