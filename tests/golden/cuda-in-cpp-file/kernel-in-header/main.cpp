#include "blur.cuh"
void run(float *v) {
    blur<<<1, 32>>>(v);
}
