// args: --enable=global-race
// Mixes each time step with the three after it, channel by channel, and scales the row by its mean magnitude; one block a step.
#include <cuda_runtime.h>
#include <cstdlib>

constexpr int kChannels = 128;

__device__ float blockMean(float value) {
  __shared__ float ofWarp[kChannels / 32];
  for (int gap = 16; gap > 0; gap /= 2) value += __shfl_xor_sync(0xffffffffu, value, gap);
  if (threadIdx.x % 32 == 0) ofWarp[threadIdx.x / 32] = value;
  __syncthreads();
  float total = 0.0f;
  for (float part : ofWarp) total += part;
  return total / kChannels;
}

template <int Taps>
__global__ void lookAhead(float *signal, float *spare, const float *taps, int steps) {
  const int step = blockIdx.x, base = blockIdx.y * steps * kChannels + threadIdx.x;
  float mixed = 0.0f;
#pragma unroll
  for (int t = 0; t < Taps; ++t)
    if (step + t < steps) mixed += taps[t * kChannels + threadIdx.x] * signal[base + (step + t) * kChannels];
  const float level = blockMean(fabsf(mixed)) + 1e-6f;
  spare[base + step * kChannels] = mixed / level;
}

int main(int argc, char **argv) {
  const int tracks = 2, steps = argc > 1 ? std::atoi(argv[1]) : 600;
  if (steps < 1) return 2;
  const size_t bytes = sizeof(float) * tracks * steps * kChannels;
  float *signal, *spare, *taps;
  cudaMalloc(&signal, bytes);
  cudaMemset(signal, 0, bytes);
  cudaMalloc(&spare, bytes);
  cudaMalloc(&taps, 4 * kChannels * sizeof(float));
  cudaMemset(taps, 0, 4 * kChannels * sizeof(float));
  lookAhead<4><<<dim3(steps, tracks), kChannels>>>(signal, spare, taps, steps);
  return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
