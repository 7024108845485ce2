// args: --enable=global-race
#include <cuda_runtime.h>
#include <cstdlib>
#include <cstdint>
__global__ void moments(const float* x, float* sum, float* sq, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  sum[i] = x[2 * i] + x[2 * i + 1];
  sq[i] = x[2 * i] * x[2 * i + 1];
}
int main(int argc, char** argv) {
  int n = atoi(argv[1]);
  float* pool;
  cudaMalloc(&pool, (4 * n) * sizeof(float));
  cudaMemset(pool, 0, (4 * n) * sizeof(float));
  float *x = pool, *sum = x + 2 * n, *sq = sum + n;
  moments<<<(n + 127) / 128, 128>>>(x, sum, sq, n);
  return cudaDeviceSynchronize() != cudaSuccess;
}
