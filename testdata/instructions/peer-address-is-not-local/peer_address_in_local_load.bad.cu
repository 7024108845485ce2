// The load needs .shared::cluster.
#include <cooperative_groups.h>
__global__ void __cluster_dims__(2, 1, 1) swap(float* data) {
  __shared__ float tile[128];
  auto cluster = cooperative_groups::this_cluster();
  float* own = data + blockIdx.x * 128 + threadIdx.x;
  tile[threadIdx.x] = *own;
  cluster.sync();
  unsigned at = __cvta_generic_to_shared(tile + threadIdx.x);
  asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(at) : "r"(cluster.block_rank() ^ 1));
  asm volatile("ld.shared.f32 %0, [%1];" : "=f"(*own) : "r"(at));  // expect: cluster-exit
  cluster.sync();
}
void run(float* data) { swap<<<2, 128>>>(data); }
