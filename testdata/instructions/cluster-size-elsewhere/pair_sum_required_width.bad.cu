// Adds the tiles of a pair of blocks; function attributes give the size of the cluster.
// args: -- -arch=sm_90a
#include <cooperative_groups.h>
namespace cg = cooperative_groups;

__global__ void add_pair(const float* in, float* out) {
  __shared__ float mine[128];
  const cg::cluster_group cluster = cg::this_cluster();
  const unsigned at = blockIdx.x * 128 + threadIdx.x;
  mine[threadIdx.x] = in[at];
  cluster.sync();
  out[at] = mine[threadIdx.x] + cluster.map_shared_rank(mine, cluster.num_blocks() - 1 - cluster.block_rank())[threadIdx.x]; // expect: cluster-exit
}

void run(const float* in, float* out) {
  cudaFuncSetAttribute(add_pair, cudaFuncAttributeRequiredClusterWidth, 2);
  cudaFuncSetAttribute(add_pair, cudaFuncAttributeRequiredClusterHeight, 1);
  cudaFuncSetAttribute(add_pair, cudaFuncAttributeRequiredClusterDepth, 1);
  add_pair<<<8, 128>>>(in, out);
}
