#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>

namespace cg = cooperative_groups;

__global__ void waits(const float* in, float* out) {
  __shared__ float staged[64];
  cg::memcpy_async(cg::this_thread_block(), staged, in, sizeof staged);
  cg::wait(cg::this_thread_block());
  out[threadIdx.x] = staged[63 - threadIdx.x];
}

__global__ void onlySynchronises(const float* in, float* out) {
  __shared__ float staged[64];
  cg::memcpy_async(cg::this_thread_block(), staged, in, sizeof staged);
  __syncthreads();
  out[threadIdx.x] = staged[63 - threadIdx.x];  // expect: async-copy-race
}
