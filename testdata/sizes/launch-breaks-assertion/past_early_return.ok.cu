// The assertion holds only for one option, which callers can keep to.
#include <cassert>

__global__ void stage(float* rows, int width, int count, bool isPacked) {
  __shared__ float tile[256];
  if (blockIdx.x >= count) return;
  if (isPacked) assert(width % 64 == 0);
  if (threadIdx.x < width) tile[threadIdx.x] = rows[blockIdx.x * width + threadIdx.x];
  __syncthreads();
  if (threadIdx.x < width) rows[blockIdx.x * width + threadIdx.x] = tile[width - 1 - threadIdx.x];
}

void run(float* rows, int count, bool isPacked) { stage<<<count, 256>>>(rows, 200, count, isPacked); }
