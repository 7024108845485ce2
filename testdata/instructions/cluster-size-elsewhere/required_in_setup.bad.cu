// One function requires clusters of two blocks, and another launches the kernel.
// args: -- -arch=sm_90a
#include <cooperative_groups.h>

__global__ void from_last_block(int* x) {
  __shared__ int tile[32];
  const auto cluster = cooperative_groups::this_cluster();
  tile[threadIdx.x] = x[threadIdx.x];
  cluster.sync();
  x[blockIdx.x * 32 + threadIdx.x] = cluster.map_shared_rank(tile, cluster.num_blocks() - 1)[threadIdx.x];  // expect: cluster-exit
}

void setup() {
  cudaFuncSetAttribute(from_last_block, cudaFuncAttributeRequiredClusterWidth, 2);
  cudaFuncSetAttribute(from_last_block, cudaFuncAttributeRequiredClusterHeight, 1);
  cudaFuncSetAttribute(from_last_block, cudaFuncAttributeRequiredClusterDepth, 1);
}

void run(int* x) { from_last_block<<<4, 32>>>(x); }
