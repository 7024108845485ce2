#include <cooperative_groups.h>

#include <cub/block/block_reduce.cuh>

namespace cg = cooperative_groups;

__device__ int mirror(cg::thread_group group, int* slots, int value) {
  slots[group.thread_rank()] = value;
  group.sync();
  value = slots[group.size() - 1 - group.thread_rank()];
  group.sync();
  return value;
}

__global__ void mirrorTwice(int* data) {
  using Reduce = cub::BlockReduce<int, 64>;
  __shared__ Reduce::TempStorage storage;
  __shared__ int slots[64];
  const cg::thread_block block = cg::this_thread_block();
  int x = mirror(block, slots, data[threadIdx.x]);
  x = mirror(cg::tiled_partition(block, 16), slots + threadIdx.x / 16 * 16, x);
  slots[threadIdx.x] = x;
  x = Reduce(storage).Sum(x);
  data[threadIdx.x] = x + slots[63 - threadIdx.x];
}

void run(int* data) { mirrorTwice<<<1, 64>>>(data); }
