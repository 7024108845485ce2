// args: --enable=global-race
#include <cuda_runtime.h>
#include <cstdlib>
#include <cstdint>
#include <cuda/atomic>
__global__ void hist(const unsigned char* px, int* bins, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    cuda::atomic_ref<int, cuda::thread_scope_block>(bins[blockIdx.x * 256 + px[i]])
        .fetch_add(1, cuda::memory_order_relaxed);
}
int main(int argc, char** argv) {
  int n = atoi(argv[1]);
  unsigned char* p;
  cudaMalloc(&p, (n) * sizeof(unsigned char));
  cudaMemset(p, 0, (n) * sizeof(unsigned char));
  int* b;
  cudaMalloc(&b, (256 * 64) * sizeof(int));
  cudaMemset(b, 0, (256 * 64) * sizeof(int));
  hist<<<64, 256>>>(p, b, n);
  return cudaDeviceSynchronize() != cudaSuccess;
}
