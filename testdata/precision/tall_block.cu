// Written for 8x32 threads, which no guess finds.
__global__ void transpose(const float* in, float* out) {
  __shared__ float tile[32][36];
  for (int k = 0; k < 4; ++k) tile[threadIdx.y][4 * threadIdx.x + k] = in[k];
  __syncthreads();
  for (int k = 0; k < 4; ++k) out[k] = tile[4 * threadIdx.x + k][threadIdx.y];
}
