#include <cuda_runtime.h>
#define FULL 0xffffffffu
__global__ void k(const int* keys, const int* table, int* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x & 31;
  bool todo = i < n;
  int key = todo ? keys[i] : 0;
  unsigned q;
  while ((q = __ballot_sync(FULL, todo))) {                    // expect: warp-mask
    int src = __ffs(q) - 1, kk = __shfl_sync(FULL, key, src);  // expect: warp-mask
    int got = table[(kk & 63) * 32 + lane];

    if (lane == src) {
      out[i] = __shfl_sync(FULL, got, 0);  // expect: warp-mask
      todo = false;
    }
  }
}
template <class T>
T* buf() {
  T* p;
  cudaMallocManaged(&p, sizeof(T) << 20);
  return p;
}
int main() {
  k<<<2, 64>>>(buf<int>(), buf<int>(), buf<int>(), 100);
  return cudaDeviceSynchronize();
}
