// args: --enable=global-race
#include <cuda_runtime.h>
#include <cstdlib>
#include <cstdint>
__global__ void inc(float* x, size_t n) {
  size_t i = ((size_t)blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < n) x[i] += 1;
}
int main() {
  size_t n = 65535ull * 100 * 1024;
  float* x;
  cudaMalloc(&x, (n) * sizeof(float));
  cudaMemset(x, 0, (n) * sizeof(float));
  inc<<<dim3(65535, 100), 1024>>>(x, n);
  return cudaDeviceSynchronize() != cudaSuccess;
}
