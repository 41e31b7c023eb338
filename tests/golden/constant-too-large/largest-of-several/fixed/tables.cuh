#define TAPS 4096

namespace net {
__device__ float weights[3][TAPS];
__constant__ float bias[5 * 1024];
}
