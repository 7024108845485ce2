// Applies a gain to a long signal; all threads fill a ring of output tiles that one thread sends out with bulk stores.
// args: -- -arch=sm_90a
#include <cuda/ptx>
#include <cuda_runtime.h>
#include <cstdlib>

namespace ptx = cuda::ptx;

template <int Threads, int Ring>
__global__ void __launch_bounds__(Threads) applyGain(const float *signal, float *scaled, float gain, int tilesPerBlock) {
  constexpr int kTile = 2 * Threads;
  __shared__ __align__(128) float outgoing[Ring][kTile];
  const bool leader = threadIdx.x == 0;
  for (int t = 0; t < tilesPerBlock; ++t) {
    const size_t at = (size_t(blockIdx.x) * tilesPerBlock + t) * kTile;
    float *tile = outgoing[t % Ring];
    ptx::cp_async_bulk_wait_group_read(ptx::n32_t<Ring - 1>());
    __syncthreads();
    for (int e = threadIdx.x; e < kTile; e += Threads) tile[e] = gain * signal[at + e];
    ptx::fence_proxy_async(ptx::space_shared);
    __syncthreads();
    if (leader) {
      ptx::cp_async_bulk(ptx::space_global, ptx::space_shared, scaled + at, tile, sizeof(float) * kTile);
      ptx::cp_async_bulk_commit_group();
    }
  }
  ptx::cp_async_bulk_wait_group_read(ptx::n32_t<0>());
  __syncthreads();
}

int main(int argc, char **argv) {
  const int blocks = 8, tiles = argc > 1 ? std::atoi(argv[1]) : 12;
  if (tiles < 1) return 2;
  const size_t bytes = sizeof(float) * blocks * tiles * 256;
  float *signal, *scaled;
  cudaMalloc(&signal, bytes);
  cudaMemset(signal, 0, bytes);
  cudaMalloc(&scaled, bytes);
  applyGain<128, 2><<<blocks, 128>>>(signal, scaled, 0.5f, tiles);
  return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
