// A ring of 20 stages leaves one copy too many pending, which takes more tiles than any standard size gives.
#include <cuda_pipeline.h>

__global__ void prefetch(const float* in, float* out, int n) {
  __shared__ float ring[20][128];
  for (int stage = 0; stage < 20; ++stage) ring[stage][threadIdx.x] = 0;
  for (int tile = 0; tile < n / 128; ++tile) {
    asm volatile("cp.async.wait_group 20;");
    out[threadIdx.x] += ring[tile % 20][threadIdx.x];  // expect: async-copy-race
    __pipeline_memcpy_async(&ring[tile % 20][threadIdx.x], &in[tile * 128 + threadIdx.x], sizeof(float));
    __pipeline_commit();
  }
  __pipeline_wait_prior(0);
}

void run(const float* in, float* out, int n) { prefetch<<<1, 128>>>(in, out, n); }
