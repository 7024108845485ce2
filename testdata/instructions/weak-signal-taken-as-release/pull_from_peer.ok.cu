// Each block writes only its own memory before the restricted fence, and reads its peer's after the barrier.
// args: -- -arch=sm_90a
#include <cooperative_groups.h>

__global__ void __cluster_dims__(2, 1, 1) pull(const int* in, int* out) {
  __shared__ int outbox[32];
  const auto cluster = cooperative_groups::this_cluster();
  const unsigned at = blockIdx.x * 32 + threadIdx.x;
  outbox[threadIdx.x] = in[at];
  asm volatile("fence.release.sync_restrict::shared::cta.cluster;" ::: "memory");
  asm volatile("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::: "memory");
  out[at] = cluster.map_shared_rank(outbox, cluster.block_rank() ^ 1)[threadIdx.x];
  cluster.sync();
}

void run(const int* in, int* out) { pull<<<2, 32>>>(in, out); }
