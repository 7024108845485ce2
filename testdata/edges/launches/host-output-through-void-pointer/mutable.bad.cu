#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
#include <cstring>
__global__ void k(float* d) {
  __shared__ float s[1024];
  s[threadIdx.x] = d[threadIdx.x]; // expect: shared-race
  __syncwarp();
  d[threadIdx.x] = s[blockDim.x - 1 - threadIdx.x]; // expect: shared-race
}
struct Tuner { mutable int threads = 32; void refresh() const; };
void run(float* d) { Tuner t; t.refresh(); k<<<1, t.threads>>>(d); }
