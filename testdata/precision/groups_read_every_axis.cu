#include <cooperative_groups.h>

// thread_rank() reads threadIdx.y and z, which does not make the block three-dimensional.
__global__ void reverse(float* data) {
  __shared__ float slots[64];
  const auto block = cooperative_groups::this_thread_block();
  slots[threadIdx.x] = data[block.thread_rank()];
  block.sync();
  data[block.thread_rank()] = slots[63 - threadIdx.x];
}
