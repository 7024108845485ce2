// args: --enable=global-race
#include <cuda_runtime.h>
#include <cstdlib>
#include <cstdint>
__global__ void insert(unsigned* keys, int* counts, const unsigned* in, int n, unsigned mask) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  unsigned k = in[i], s = (k * 2654435761u) & mask;
  while (true) {
    unsigned old = atomicCAS(&keys[s], 0u, k);
    if (old == 0 || old == k) {
      counts[s]++;  // expect: global-race
      return;
    }
    s = (s + 1) & mask;
  }
}
int main() {
  unsigned* k;
  cudaMalloc(&k, (4096) * sizeof(unsigned));
  cudaMemset(k, 0, (4096) * sizeof(unsigned));
  int* c;
  cudaMalloc(&c, (4096) * sizeof(int));
  cudaMemset(c, 0, (4096) * sizeof(int));
  unsigned* in;
  cudaMalloc(&in, (1000) * sizeof(unsigned));
  cudaMemset(in, 0, (1000) * sizeof(unsigned));
  insert<<<4, 256>>>(k, c, in, 1000, 4095);
  return cudaDeviceSynchronize() != cudaSuccess;
}
