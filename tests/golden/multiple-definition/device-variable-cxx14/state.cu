#include "state.cuh"
