#include "stats.cuh"
