#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cstdint>
__global__ void k(float* d) {
  __shared__ float s[1024];
  s[threadIdx.x] = d[threadIdx.x]; // expect: shared-race
  __syncwarp();
  d[threadIdx.x] = s[blockDim.x - 1 - threadIdx.x]; // expect: shared-race
}
extern "C" int query(int what, uintptr_t out);
void run(float* d) { int t = 32; query(1, (uintptr_t)&t); k<<<1, t>>>(d); }
