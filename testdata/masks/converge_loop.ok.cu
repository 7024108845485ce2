#include <cuda_runtime.h>
#define FULL 0xffffffffu
__global__ void k(const float* x, int* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, it = 0;
  float v = x[i];
  unsigned m = FULL;
  while (true) {
    v = v * v + 0.3f;
    it++;
    bool go = v < 4.f && it < 20;
    m = __ballot_sync(m, go);
    if (!go) break;
    if (__popc(m) < 2) v *= 2.f;
  }
  __syncthreads();
  y[i] = it;
}
template <class T>
T* buf() {
  T* p;
  cudaMallocManaged(&p, sizeof(T) << 20);
  return p;
}
int main() {
  k<<<2, 64>>>(buf<float>(), buf<int>());
  return cudaDeviceSynchronize();
}
