// args: --enable=global-race
#include <cuda_runtime.h>
#include <cstdlib>
#include <cstdint>
__device__ unsigned arrived;
__device__ void grid_barrier(unsigned goal) {
  if (threadIdx.x == 0) {
    __threadfence();
    atomicAdd(&arrived, 1);
    while (atomicAdd(&arrived, 0) < goal) {
    }
    __threadfence();
  }
  __syncthreads();
}
__global__ void rotate(float* a, float* b, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  a[i] = sinf(i);           // expect: global-race
  grid_barrier(gridDim.x);  // expect: global-race
  b[i] = a[(i + 300) % n];  // expect: global-race
}
int main() {
  float* a;
  cudaMalloc(&a, (2048) * sizeof(float));
  cudaMemset(a, 0, (2048) * sizeof(float));
  float* b;
  cudaMalloc(&b, (2048) * sizeof(float));
  cudaMemset(b, 0, (2048) * sizeof(float));
  rotate<<<8, 256>>>(a, b, 2048);
  return cudaDeviceSynchronize() != cudaSuccess;
}
