#include <cuda_pipeline.h>
// Block 9 mirrors its row, and lacks a barrier.
__global__ void apply(float* rows, const int* option) {
  __shared__ float tile[64];
  const int t = threadIdx.x;
  bool on[16] = {};
  on[blockIdx.x & 15] = true;
  __pipeline_memcpy_async(&tile[t], &rows[blockIdx.x * 64 + t], 4);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  rows[blockIdx.x * 64 + t] = tile[on[9] ? 63 - t : t];  // expect: async-copy-race
}
void run(float* rows, const int* option) { apply<<<16, 64>>>(rows, option); }
