// args: --enable=global-race
#include <cuda_runtime.h>
#include <cstdlib>
#include <cstdint>
__global__ void gemv(const float* A, const float* x, float* y, int M, int K) {
  int r = blockIdx.x * blockDim.x + threadIdx.x;
  if (r >= M) return;
  float acc = 0;
  for (int k = blockIdx.y; k < K; k += gridDim.y) acc += A[(size_t)k * M + r] * x[k];
  if (gridDim.y <= 2)
    y[r] = acc;  // expect: global-race
  else
    atomicAdd(y + r, acc);
}
void launch(const float* A, const float* x, float* y, int M, int K, int split) {
  gemv<<<dim3((M + 127) / 128, split), 128>>>(A, x, y, M, K);
}
