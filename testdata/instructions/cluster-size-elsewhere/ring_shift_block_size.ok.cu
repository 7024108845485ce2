// Each block of a cluster takes the tile of the next; __block_size__ gives the size of the cluster.
// args: -- -arch=sm_90a
#include <cooperative_groups.h>
namespace cg = cooperative_groups;

__block_size__((64, 1, 1), (4, 1, 1)) __global__ void shift(const int* in, int* out) {
  __shared__ int tile[64];
  const cg::cluster_group cluster = cg::this_cluster();
  const unsigned at = blockIdx.x * 64 + threadIdx.x;
  cluster.sync();
  tile[threadIdx.x] = in[at];
  cluster.sync();
  out[at] = cluster.map_shared_rank(tile, (cluster.block_rank() + 1) % cluster.num_blocks())[63 - threadIdx.x];
  cluster.sync();
}

void run(const int* in, int* out) { shift<<<2, 1>>>(in, out); }
