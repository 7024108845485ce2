#include <cuda_runtime.h>
#define FULL 0xffffffffu
#include <algorithm>
__global__ void norm(const float* x, float* y, int cols) {
  float v = 0;
  for (int c = threadIdx.x; c < cols; c += blockDim.x) v += x[blockIdx.x * cols + c];
  for (int o = 16; o; o /= 2) v += __shfl_xor_sync(FULL, v, o);  // expect: warp-mask
  if (threadIdx.x % 32 == 0) atomicAdd(y + blockIdx.x, v);
}
void run(const float* x, float* y, int rows, int cols) { norm<<<rows, std::min(cols, 1024)>>>(x, y, cols); }
