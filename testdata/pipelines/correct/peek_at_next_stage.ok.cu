// A test that is not repeated must not wait: the next phase cannot end before this thread has arrived.
#include <cuda/ptx>
namespace ptx = cuda::ptx;

__global__ void relay(int* data) {
  __shared__ int tile[64];
  __shared__ uint64_t ready;
  if (threadIdx.x == 0) ptx::mbarrier_init(&ready, 64);
  __syncthreads();
  const bool early = ptx::mbarrier_try_wait_parity(&ready, 0);
  tile[threadIdx.x] = data[threadIdx.x];
  ptx::mbarrier_arrive(&ready);
  if (!early) {
    while (!ptx::mbarrier_try_wait_parity(&ready, 0)) {}
  }
  data[threadIdx.x] = tile[63 - threadIdx.x];
}

void run(int* data) { relay<<<1, 64>>>(data); }
