#include <cuda.h>
void start(CUcontext *context) { cuCtxCreate(context); }
