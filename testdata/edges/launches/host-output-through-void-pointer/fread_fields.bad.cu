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
struct Hdr { int magic, threads; };
void run(float* d, FILE* f) { Hdr h{0, 32}; fread(&h.magic, sizeof(int), 2, f); k<<<1, h.threads>>>(d); }
