// args: --enable=global-race
#include <cuda_runtime.h>
#include <cstdlib>
#include <cstdint>
__global__ void emit(const float* d, int* pairs, int* count, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n || d[i] > 1) return;
  int at = atomicAdd(count, 1);
  pairs[at] = i;          // expect: global-race
  pairs[at + 1] = i + n;  // expect: global-race
}
int main() {
  float* d;
  cudaMalloc(&d, (1024) * sizeof(float));
  cudaMemset(d, 0, (1024) * sizeof(float));
  int* p;
  cudaMalloc(&p, (2048) * sizeof(int));
  cudaMemset(p, 0, (2048) * sizeof(int));
  int* c;
  cudaMalloc(&c, (1) * sizeof(int));
  cudaMemset(c, 0, (1) * sizeof(int));
  emit<<<4, 256>>>(d, p, c, 1024);
  return cudaDeviceSynchronize() != cudaSuccess;
}
