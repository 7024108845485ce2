// args: --enable=global-race
#include <cuda_runtime.h>
#include <cstdlib>
#include <cstdint>
__device__ unsigned count;
__device__ volatile unsigned gen;
__device__ void barrier() {
  __syncthreads();
  if (threadIdx.x == 0) {
    unsigned g = gen;
    __threadfence();
    if (atomicInc(&count, gridDim.x - 1) == gridDim.x - 1) {
      __threadfence();
      gen = g + 1;
    } else
      while (gen == g) {
      }
    __threadfence();
  }
  __syncthreads();
}
__global__ void relax(float* u, int n, int steps) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (int s = 0; s < steps; s++) {
    float v = u[(i + 1) % n] + u[i];  // expect: global-race
    barrier();
    u[i] = v / 2;  // expect: global-race
  }
}
int main() {
  float* u;
  cudaMalloc(&u, (1024) * sizeof(float));
  cudaMemset(u, 0, (1024) * sizeof(float));
  relax<<<8, 128>>>(u, 1024, 20);
  return cudaDeviceSynchronize() != cudaSuccess;
}
