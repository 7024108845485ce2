// No number of rows lets a launch meet the assertion, which an early return comes before.
#include <cassert>

__global__ void stage(float* rows, int width, int count) {
  __shared__ float tile[256];
  if (blockIdx.x >= count) return;
  assert(width % 64 == 0);  // expect: broken-assertion
  if (threadIdx.x < width) tile[threadIdx.x] = rows[blockIdx.x * width + threadIdx.x];
  __syncthreads();
  if (threadIdx.x < width) rows[blockIdx.x * width + threadIdx.x] = tile[width - 1 - threadIdx.x];
}

void run(float* rows, int count) { stage<<<count, 256>>>(rows, 200, count); }
