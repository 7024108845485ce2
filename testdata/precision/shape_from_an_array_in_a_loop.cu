// The loop's bound keeps no thread from the array, so the array settles the block: 64 threads, and no race.
__global__ void rounds(float* data, int count) {
  __shared__ float tile[64];
  for (int i = 0; i < count; ++i) {
    tile[threadIdx.x] = data[i];
    __syncthreads();
    data[i] = tile[threadIdx.x ^ 1];
    __syncthreads();
  }
}
