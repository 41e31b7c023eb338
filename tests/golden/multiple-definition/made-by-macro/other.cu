#include "ops.cuh"
