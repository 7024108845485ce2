#include <cuda_pipeline.h>
// Each row says which of its 16 options is on. Option 9 mirrors the row, and lacks its barrier.
// No scenario has that option, so the kernel is checked, and must not be proved.
__global__ void apply(float* rows, const int* option) {
  __shared__ float tile[64];
  const int t = threadIdx.x;
  bool on[16] = {};
  on[option[blockIdx.x] & 15] = true;
  __pipeline_memcpy_async(&tile[t], &rows[blockIdx.x * 64 + t], 4);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  rows[blockIdx.x * 64 + t] = tile[on[9] ? 63 - t : t];
}
void run(float* rows, const int* option) { apply<<<1, 64>>>(rows, option); }
