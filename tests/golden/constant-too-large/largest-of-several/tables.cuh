#define TAPS 4096

namespace net {
__device__ __constant__ float weights[3][TAPS];
__constant__ float bias[5 * 1024];
}
