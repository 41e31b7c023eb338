#include <cuda.h>
#include <cuda_runtime_api.h>

void start(CUcontext *context, CUdevice device) { cuCtxCreate(context, 0, device); }
void chain(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t count) { cudaGraphAddDependencies(graph, nodes, nodes + 1, count); }
