// Reads a neighbour's tile, and picks the closing barrier by where the tile lies.
// args: -- -arch=sm_90a
#include <cooperative_groups.h>
namespace cg = cooperative_groups;

__global__ void __cluster_dims__(2, 1, 1) borrow(const int* in, int* out) {
  __shared__ int tile[32];
  const cg::cluster_group cluster = cg::this_cluster();
  const unsigned at = blockIdx.x * 32 + threadIdx.x;
  tile[threadIdx.x] = in[at];
  cluster.sync();
  const int* source = cluster.map_shared_rank(tile, cluster.block_rank() ^ 1);
  out[at] = source[threadIdx.x];
  if (!__isCtaShared(source)) cluster.sync();
}

void run(const int* in, int* out) { borrow<<<2, 32>>>(in, out); }
