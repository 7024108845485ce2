#include <cuda_runtime.h>
#define FULL 0xffffffffu
#include <cub/warp/warp_scan.cuh>
__global__ void k(const int* x, int* y, int rows) {
  using S = cub::WarpScan<int, 32>;
  __shared__ S::TempStorage t[8];
  int i = blockIdx.x * blockDim.x + threadIdx.x, v = 0;
  if (i / 8 < rows) S(t[threadIdx.x / 8]).ExclusiveSum(x[i], v);  // expect: warp-mask
  __syncthreads();
  y[i] = v;
}
template <class T>
T* buf() {
  T* p;
  cudaMallocManaged(&p, sizeof(T) << 20);
  return p;
}
int main() {
  k<<<2, 64>>>(buf<int>(), buf<int>(), 13);
  return cudaDeviceSynchronize();
}
