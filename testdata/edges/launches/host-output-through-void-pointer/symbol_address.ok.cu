#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
#include <cstring>
__constant__ int step;
__global__ void k(float* d) {
  __shared__ float s[256];
  s[threadIdx.x * step] = d[threadIdx.x];
  __syncthreads();
  d[threadIdx.x] = s[(127 - threadIdx.x) * step];
}
int main() { float* d; cudaMalloc(&d, 4096); int zero = 0, two = 2; void* p; cudaGetSymbolAddress(&p, step); cudaMemcpyToSymbol(step, &zero, 4); cudaMemcpy(p, &two, 4, cudaMemcpyHostToDevice); k<<<1, 128>>>(d); }
