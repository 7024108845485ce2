#include <cuda_runtime.h>
#define FULL 0xffffffffu
__global__ void k(const float* x, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float v = x[i];
  if (threadIdx.x & 1)
    y[i] = v - __shfl_xor_sync(FULL, v, 1);
  else
    y[i] = v + __shfl_xor_sync(FULL, v, 1);
}
template <class T>
T* buf() {
  T* p;
  cudaMallocManaged(&p, sizeof(T) << 20);
  return p;
}
int main() {
  k<<<2, 64>>>(buf<float>(), buf<float>());
  return cudaDeviceSynchronize();
}
