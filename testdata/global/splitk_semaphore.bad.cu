// args: --enable=global-race
#include <cuda_runtime.h>
#include <cstdlib>
#include <cstdint>
__global__ void gemm(const float* A, const float* B, float* C, int* sem, int N, int K) {
  int c = blockIdx.x * 16 + threadIdx.x, r = blockIdx.y * 16 + threadIdx.y,
      tile = blockIdx.y * gridDim.x + blockIdx.x;
  float acc = 0;
  for (int k = blockIdx.z; k < K; k += gridDim.z) acc += A[r * K + k] * B[k * N + c];
  bool lead = threadIdx.x == 0 && threadIdx.y == 0;
  if (lead) {
    while (atomicAdd(&sem[tile], 0) != blockIdx.z) {
    }
    __threadfence();
  }

  C[r * N + c] = __ldcg(&C[r * N + c]) + acc;  // expect: global-race
  __threadfence();
  __syncthreads();
  if (lead) atomicExch(&sem[tile], blockIdx.z + 1);
}
int main() {
  float* A;
  cudaMalloc(&A, (64 * 512) * sizeof(float));
  cudaMemset(A, 0, (64 * 512) * sizeof(float));
  float* B;
  cudaMalloc(&B, (64 * 512) * sizeof(float));
  cudaMemset(B, 0, (64 * 512) * sizeof(float));
  float* C;
  cudaMalloc(&C, (4096) * sizeof(float));
  cudaMemset(C, 0, (4096) * sizeof(float));
  int* s;
  cudaMalloc(&s, (16) * sizeof(int));
  cudaMemset(s, 0, (16) * sizeof(int));
  gemm<<<dim3(4, 4, 4), dim3(16, 16)>>>(A, B, C, s, 64, 512);
  return cudaDeviceSynchronize() != cudaSuccess;
}
