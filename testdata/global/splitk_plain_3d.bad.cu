// args: --enable=global-race
#include <cuda_runtime.h>
#include <cstdlib>
#include <cstdint>
__global__ void gemm(const float* A, const float* B, float* C, int N, int K) {
  int c = blockIdx.x * blockDim.x + threadIdx.x, r = blockIdx.y * 16 + threadIdx.y;
  float acc = 0;
  for (int k = blockIdx.z; k < K; k += gridDim.z) acc += A[r * K + k] * B[k * N + c];
  C[r * N + c] += acc;  // expect: global-race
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
  gemm<<<dim3(4, 4, 4), dim3(16, 16)>>>(A, B, C, 64, 512);
  return cudaDeviceSynchronize() != cudaSuccess;
}
