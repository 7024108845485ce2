// A pipeline stage that only two option bits and one mode together lead to.
#include <cuda_pipeline.h>

__global__ void stage(const float* in, float* out, unsigned options, int mode) {
  __shared__ float tile[128];
  float value = in[threadIdx.x];
  if ((options & 0x410) == 0x410 && mode * 3 == 2 * (options >> 4) + 11) {
    __pipeline_memcpy_async(&tile[threadIdx.x], &in[128 + threadIdx.x], sizeof(float));
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
    value += tile[127 - threadIdx.x];
  }
  out[threadIdx.x] = value;
}

void run(const float* in, float* out, unsigned options, int mode) { stage<<<1, 128>>>(in, out, options, mode); }
