#include <cstdio>
struct Header { int magic, count; };
__global__ void k(float* d) {
  extern __shared__ float s[];
  s[threadIdx.x] = d[threadIdx.x]; __syncthreads(); d[threadIdx.x] = s[blockDim.x - 1 - threadIdx.x];
}
// The file's count is the number of floats a block stages.
void run(float* d, FILE* f) { Header h{}; fread(&h.magic, sizeof(int), 2, f); k<<<1, 128, h.count * sizeof(float)>>>(d); }
