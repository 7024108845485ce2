// The search has to change several sizes to pass the assertions, but they only choose the block.
#include <cassert>

__global__ void mix(float* data, int rows, int width) {
  __shared__ float row[64];
  for (int at = blockIdx.x * 64 + threadIdx.x; at < rows * width; at += width) {
    __syncthreads();
    row[threadIdx.x] = data[at];
    data[at] = row[63 - threadIdx.x];  // expect: shared-race
  }
}

void run(float* data, int rows, int width, int heads) {
  assert(width % heads == 0);
  assert(width / heads == 64 || width / heads == 32);
  if (width / heads != 32) mix<<<heads, width / heads>>>(data, rows, width);
}
