// The readers expect the bytes themselves, and only the copy tells them that the loader has seen the stage free.
#include <cuda/ptx>
namespace ptx = cuda::ptx;

__global__ void sum(const float* in, float* out) {
  __shared__ alignas(16) float tile[128];
  __shared__ uint64_t full, empty;
  if (threadIdx.x == 0) {
    ptx::mbarrier_init(&full, 128);
    ptx::mbarrier_init(&empty, 128);
  }
  __syncthreads();
  for (int round = 0; round < 4; ++round) {
    if (threadIdx.x == 128) {
      while (!ptx::mbarrier_try_wait_parity(&empty, round & 1)) {}
      ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, tile, in + 128 * round, sizeof(tile), &full);
    } else if (threadIdx.x < 128) {
      ptx::mbarrier_arrive(&empty);
      ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &full, sizeof(float));
      while (!ptx::mbarrier_try_wait_parity(&full, round & 1)) {}
      out[128 * round + threadIdx.x] = tile[127 - threadIdx.x];
    }
  }
}

void run(const float* in, float* out) { sum<<<1, 160>>>(in, out); }
