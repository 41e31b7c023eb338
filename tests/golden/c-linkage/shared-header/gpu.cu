#include "gpu.h"
void gpu_start(int blocks) {}
void gpu_stop() {}
