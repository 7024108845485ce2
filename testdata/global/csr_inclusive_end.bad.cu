// args: --enable=global-race
#include <cuda_runtime.h>
#include <cstdlib>
#include <cstdint>
__global__ void scale(const int* ptr, float* val, const float* d, int n) {
  int r = blockIdx.x * blockDim.x + threadIdx.x;
  if (r >= n) return;
  for (int e = ptr[r]; e <= ptr[r + 1]; e++) val[e] /= d[r];  // expect: global-race
}
void launch(const int* p, float* v, const float* d, int n) { scale<<<(n + 127) / 128, 128>>>(p, v, d, n); }
