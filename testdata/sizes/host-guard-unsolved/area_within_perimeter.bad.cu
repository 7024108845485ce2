// The host limits the sum of the sides, and so allows 16 by 17.
__global__ void load(float* image, int rows, int columns) {
  __shared__ float patch[256];
  for (int i = threadIdx.x; i < rows * columns; i += 256) patch[i] = image[i];  // expect: shared-out-of-bounds
  __syncthreads();
  image[threadIdx.x] = patch[0];
}

void run(float* image, int rows, int columns) {
  if (rows < 1 || columns < 1 || rows + columns > 33) return;
  load<<<1, 256>>>(image, rows, columns);
}
