// Microseconds a step for a 1M-element stencil that rebinds its texture before every launch.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>

#include "texref_compat.cuh"

constexpr int side = 1024, count = side * side, steps = 2000, repeats = 9;

TEXREF texture<float> flat;
TEXREF texture<float, 2> image;

__global__ void blur_flat(float *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = (tex1Dfetch(flat, i - 1) + tex1Dfetch(flat, i) + tex1Dfetch(flat, i + 1)) / 3;
}

__global__ void blur_image(float *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, x = i % side, y = i / side;
  out[i] = (tex2D(image, x - 1, y) + tex2D(image, x, y) + tex2D(image, x + 1, y)) / 3;
}

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
  std::exit(1);
}

template <class Step> void report(const char *name, Step step) {
  double times[repeats];
  for (double &time : times) {
    auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < steps; i++) step(i % 2);
    check(cudaDeviceSynchronize());
    time = std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / steps;
  }
  check(cudaGetLastError());
  std::sort(times, times + repeats);
  std::printf("%s\t%.2f\n", name, times[repeats / 2]);
}

int main() {
  float *memory[2];
  cudaArray_t arrays[2];
  for (int i = 0; i < 2; i++) {
    check(cudaMalloc(&memory[i], count * sizeof(float)));
    check(cudaMemset(memory[i], 0, count * sizeof(float)));
    check(cudaMallocArray(&arrays[i], &image.channelDesc, side, side));
  }
  report("linear memory", [&](int from) {
    check(cudaBindTexture(nullptr, flat, memory[from], count * sizeof(float)));
    blur_flat<<<count / 256, 256>>>(memory[1 - from]);
  });
  report("pitched memory", [&](int from) {
    check(cudaBindTexture2D(nullptr, image, memory[from], side, side, side * sizeof(float)));
    blur_image<<<count / 256, 256>>>(memory[1 - from]);
  });
  report("arrays", [&](int from) {
    check(cudaBindTextureToArray(image, arrays[from]));
    blur_image<<<count / 256, 256>>>(memory[0]);
  });
  report("no rebinding", [&](int) { blur_flat<<<count / 256, 256>>>(memory[0]); });
#if TEXREF_NONBLOCKING_STREAMS
  cudaStream_t stream;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  report("linear memory, non-blocking stream", [&](int from) {
    check(cudaBindTexture(nullptr, flat, memory[from], count * sizeof(float)));
    blur_flat<<<count / 256, 256, 0, stream>>>(memory[1 - from]);
  });
#endif
}
