// The table has room for a cluster of two blocks, but the device may form the preferred ones of four.
// args: -- -arch=sm_100a
#include <cooperative_groups.h>

__global__ void collect(int* x) {
  __shared__ int parts[2];
  const auto cluster = cooperative_groups::this_cluster();
  cluster.sync();
  if (threadIdx.x == 0) cluster.map_shared_rank(parts, 0)[cluster.block_rank()] = x[blockIdx.x];  // expect: shared-out-of-bounds
  cluster.sync();
  if (cluster.block_rank() == 0) x[blockIdx.x] = parts[0] + parts[1];
}

void run(int* x) {
  cudaLaunchAttribute attributes[2] = {{cudaLaunchAttributeClusterDimension}, {cudaLaunchAttributePreferredClusterDimension}};
  attributes[0].val.clusterDim = {2, 1, 1};
  attributes[1].val.preferredClusterDim = {4, 1, 1};
  const cudaLaunchConfig_t configuration{dim3(8), dim3(32), 0, nullptr, attributes, 2};
  cudaLaunchKernelEx(&configuration, collect, x);
}
