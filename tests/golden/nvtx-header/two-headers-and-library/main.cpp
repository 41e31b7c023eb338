#include "nvToolsExt.h"
#include <nvToolsExtCudaRt.h>

int main() { nvtxMarkA("nvToolsExt.h"); }
