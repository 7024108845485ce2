// The second block has threads past the end, which the assertion rules out.
#include <cassert>

__global__ void shift(float* data, int n) {
  __shared__ float tile[128];
  const int i = blockIdx.x * 128 + threadIdx.x;
  assert(i < n);  // expect: broken-assertion
  tile[threadIdx.x] = data[i];
  __syncthreads();
  data[i] = tile[127 - threadIdx.x];
}

void run(float* data) { shift<<<2, 128>>>(data, 200); }
