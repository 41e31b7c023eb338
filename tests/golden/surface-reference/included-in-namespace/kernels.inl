surface<void, cudaSurfaceType2D> canvas;
texture<float, 2> brush;

__global__ void stroke() {
  float old;
  surf2Dread(&old, canvas, 0, 0);
  surf2Dwrite(old + tex2D(brush, 0, 0), canvas, 0, 0, cudaBoundaryModeClamp);
}
