// One warp loads a table of weights and signals an mbarrier; four other warps wait for it and take weighted sums.
// args: -- -arch=sm_90a
#include <cuda/ptx>
#include <cuda_runtime.h>
#include <cstdint>

namespace ptx = cuda::ptx;
constexpr int kWeights = 96, kWorkers = 128;

__device__ void loadWeights(float *table, const float *weights, uint64_t *ready) {
  const int lane = threadIdx.x % 32;
  for (int w = lane; w < kWeights; w += 32) table[w] = weights[w];
  ptx::fence_proxy_async(ptx::space_shared);
  __syncwarp();
  if (lane == 0) ptx::mbarrier_arrive(ready);
}

__device__ float weighRow(const float *table, const float *row, uint64_t *ready) {
  while (!ptx::mbarrier_try_wait_parity(ready, 0)) {}
  float sum = 0.0f;
  for (int w = 0; w < kWeights; ++w) sum += table[w] * row[w];
  return sum;
}

__global__ void __launch_bounds__(32 + kWorkers) weightedSums(const float *weights, const float *rows, float *sums) {
  __shared__ float table[kWeights];
  __shared__ uint64_t ready;
  if (threadIdx.x == 0) ptx::mbarrier_init(&ready, 1);
  __syncthreads();
  if (threadIdx.x < 32) {
    loadWeights(table, weights + blockIdx.x * kWeights, &ready);
  } else {
    const int row = blockIdx.x * kWorkers + threadIdx.x - 32;
    sums[row] = weighRow(table, rows + row * kWeights, &ready);
  }
}

int main() {
  const int blocks = 3;
  float *weights, *rows, *sums;
  cudaMalloc(&weights, blocks * kWeights * sizeof(float));
  cudaMemset(weights, 0, blocks * kWeights * sizeof(float));
  cudaMalloc(&rows, blocks * kWorkers * kWeights * sizeof(float));
  cudaMemset(rows, 0, blocks * kWorkers * kWeights * sizeof(float));
  cudaMalloc(&sums, blocks * kWorkers * sizeof(float));
  weightedSums<<<blocks, 32 + kWorkers>>>(weights, rows, sums);
  return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
