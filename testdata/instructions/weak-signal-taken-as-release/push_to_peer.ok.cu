// Each block writes into its peer, with a fence before a relaxed cluster barrier.
// args: -- -arch=sm_90a
#include <cooperative_groups.h>
namespace cg = cooperative_groups;

__global__ void __cluster_dims__(2, 1, 1) push(const int* in, int* out) {
  __shared__ int inbox[32];
  const cg::cluster_group cluster = cg::this_cluster();
  const unsigned at = blockIdx.x * 32 + threadIdx.x;
  cluster.sync();
  cluster.map_shared_rank(inbox, cluster.block_rank() ^ 1)[threadIdx.x] = in[at];
  asm volatile("fence.release.cluster;" ::: "memory");
  asm volatile("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::: "memory");
  out[at] = inbox[threadIdx.x];
}

void run(const int* in, int* out) { push<<<2, 32>>>(in, out); }
