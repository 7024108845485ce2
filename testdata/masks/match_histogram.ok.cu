#include <cuda_runtime.h>
#define FULL 0xffffffffu
__global__ void k(const int* key, int* cnt, int* slot, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x & 31;
  unsigned act = __ballot_sync(FULL, i < n);
  if (i < n) {
    int b = key[i] & 255;
    unsigned peers = __match_any_sync(act, b);
    int leader = __ffs(peers) - 1, base = 0;
    if (lane == leader) base = atomicAdd(cnt + b, __popc(peers));
    base = __shfl_sync(peers, base, leader);
    slot[i] = base + __popc(peers & ((1u << lane) - 1));
  }
}
template <class T>
T* buf() {
  T* p;
  cudaMallocManaged(&p, sizeof(T) << 20);
  return p;
}
int main() {
  k<<<4, 128>>>(buf<int>(), buf<int>(), buf<int>(), 500);
  return cudaDeviceSynchronize();
}
