#include <cuda_runtime.h>
#define FULL 0xffffffffu
#include <cub/block/block_reduce.cuh>
__global__ void k(const float* x, float* y) {
  using R = cub::BlockReduce<float, 100>;
  __shared__ R::TempStorage t;
  float s = R(t).Sum(x[blockIdx.x * 100 + threadIdx.x]);
  if (threadIdx.x == 0) y[blockIdx.x] = s;
}
template <class T>
T* buf() {
  T* p;
  cudaMallocManaged(&p, sizeof(T) << 20);
  return p;
}
int main() {
  k<<<2, 100>>>(buf<float>(), buf<float>());
  return cudaDeviceSynchronize();
}
