#include <cstdio>

struct Extent {
    int width;
    int height;
};

Extent default_tile = {24, 40};

__constant__ Extent margin = {2, 3};
__constant__ Extent tile = default_tile;

__global__ void show() { printf("%d x %d\n", tile.width + margin.width, tile.height + margin.height); }

int main() {
    show<<<1, 1>>>();
    return cudaDeviceSynchronize() != cudaSuccess;
}
