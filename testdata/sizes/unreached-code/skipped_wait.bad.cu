// One mode skips the wait for a copy.
#include <cuda_pipeline.h>

__global__ void mirror(const float* in, float* out, int mode) {
  __shared__ float tile[128];
  __pipeline_memcpy_async(&tile[threadIdx.x], &in[threadIdx.x], sizeof(float));
  __pipeline_commit();
  if (mode != 3) __pipeline_wait_prior(0);
  __syncthreads();
  out[threadIdx.x] = tile[127 - threadIdx.x];  // expect: async-copy-race
}

void run(const float* in, float* out, int mode) { mirror<<<1, 128>>>(in, out, mode); }
