#include <cuda_runtime.h>
#define FULL 0xffffffffu
__global__ void k(const int* key, int* ends) {
  int me = key[threadIdx.x], next = __shfl_down_sync(FULL, me, 1);
  if (next != me) atomicAdd(ends, 1);
}
template <class T>
T* buf() {
  T* p;
  cudaMallocManaged(&p, sizeof(T) << 20);
  return p;
}
int main() {
  k<<<2, 64>>>(buf<int>(), buf<int>());
  return cudaDeviceSynchronize();
}
