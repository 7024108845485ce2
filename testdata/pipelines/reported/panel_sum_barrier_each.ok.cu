// Adds up four panels; each arrives by a bulk copy into its own buffer and is announced on its own mbarrier.
// args: -- -arch=sm_90a
#include <cuda/ptx>
#include <cuda_runtime.h>
#include <cstdint>

namespace ptx = cuda::ptx;
constexpr int kPanels = 4, kWidth = 256;

__device__ void fetch(float *panel, const float *from, uint64_t *bar, uint32_t parity) {
  if (threadIdx.x == 0) {
    ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, bar, kWidth * sizeof(float));
    ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, panel, from, kWidth * sizeof(float), bar);
  }
  while (!ptx::mbarrier_try_wait_parity(bar, parity)) {}
}

__global__ void __launch_bounds__(kWidth) addPanels(const float *panels, float *sums) {
  __shared__ __align__(128) float buffer[kPanels][kWidth];
  __shared__ uint64_t arrived[kPanels];
  if (threadIdx.x == 0) {
    for (uint64_t &bar : arrived) ptx::mbarrier_init(&bar, 1);
    ptx::fence_proxy_async(ptx::space_shared);
  }
  __syncthreads();
  float sum = 0.0f;
  for (int p = 0; p < kPanels; ++p) {
    fetch(buffer[p], panels + (blockIdx.x * kPanels + p) * kWidth, &arrived[p], 0);
    sum += buffer[p][threadIdx.x];
  }
  sums[blockIdx.x * kWidth + threadIdx.x] = sum;
}

int main() {
  const int blocks = 6;
  float *panels, *sums;
  cudaMalloc(&panels, blocks * kPanels * kWidth * sizeof(float));
  cudaMemset(panels, 0, blocks * kPanels * kWidth * sizeof(float));
  cudaMalloc(&sums, blocks * kWidth * sizeof(float));
  addPanels<<<blocks, kWidth>>>(panels, sums);
  return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
