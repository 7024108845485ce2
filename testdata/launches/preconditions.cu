#include <cassert>

__global__ void tiles(float* data, int n) {
  __shared__ float tile[128];
  for (int i = threadIdx.x; i < n; i += 128) {
    tile[threadIdx.x] = data[i];
    __syncthreads();
    data[i] = tile[127 - threadIdx.x];
    __syncthreads();
  }
}

// The assertion rules out the ragged size that would split the block.
void run(float* data, int n) {
  assert(n % 128 == 0);
  tiles<<<1, 128>>>(data, n);
}
