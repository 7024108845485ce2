// args: --enable=global-race
#include <cuda_runtime.h>
#include <cstdlib>
#include <cstdint>
__device__ unsigned next;
__device__ volatile unsigned serving;
__device__ volatile float total;
__global__ void add(const float* x) {
  if (threadIdx.x) return;
  unsigned t = atomicAdd(&next, 1);
  while (serving != t) {
  }
  __threadfence();
  total = total + x[blockIdx.x];  // expect: global-race

  serving = t + 1;
}
int main() {
  float* x;
  cudaMalloc(&x, (16) * sizeof(float));
  cudaMemset(x, 0, (16) * sizeof(float));
  add<<<16, 32>>>(x);
  return cudaDeviceSynchronize() != cudaSuccess;
}
