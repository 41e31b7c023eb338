#include "gpu.h"
int main(void) { gpu_start(4); gpu_stop(); return 0; }
