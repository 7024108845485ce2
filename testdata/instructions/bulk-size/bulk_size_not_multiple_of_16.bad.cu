#include <cuda/ptx>
namespace ptx = cuda::ptx;
__global__ void load(float* data) {
  __shared__ __align__(128) float row[125];
  __shared__ uint64_t full;
  if (threadIdx.x == 0) ptx::mbarrier_init(&full, 1);
  __syncthreads();
  if (threadIdx.x == 0) {
    ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &full, sizeof row);
    ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, row, data, sizeof row, &full);  // expect: misaligned-shared
  }
  while (!ptx::mbarrier_try_wait_parity(&full, 0)) {}
  data[128 + threadIdx.x] = row[threadIdx.x % 125];
}
void run(float* data) { load<<<1, 128>>>(data); }
