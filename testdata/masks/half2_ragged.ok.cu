#include <cuda_runtime.h>
#define FULL 0xffffffffu
#include <cuda_fp16.h>
__global__ void k(const __half2* x, __half2* y) {
  __half2 v = x[blockIdx.x * blockDim.x + threadIdx.x];
  for (int o = 16; o; o >>= 1) v = __hadd2(v, __shfl_xor_sync(FULL, v, o));
  if (threadIdx.x % 32 == 0) y[blockIdx.x * 3 + threadIdx.x / 32] = v;
}
template <class T>
T* buf() {
  T* p;
  cudaMallocManaged(&p, sizeof(T) << 20);
  return p;
}
int main() {
  k<<<2, 96>>>((__half2*)buf<float>(), (__half2*)buf<float>());
  return cudaDeviceSynchronize();
}
