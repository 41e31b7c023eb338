#include "nvtx3/nvToolsExt.h"
#include <nvtx3/nvToolsExtCudaRt.h>

int main() { nvtxMarkA("nvToolsExt.h"); }
