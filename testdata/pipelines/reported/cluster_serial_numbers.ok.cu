// Reserves a range of serial numbers once for each cluster and lets all its blocks number their items from it.
// args: -- -arch=sm_90a
#include <cooperative_groups.h>
#include <cuda_runtime.h>

namespace cg = cooperative_groups;

template <typename T, typename Produce>
__device__ T fromFirstBlock(const cg::cluster_group &cluster, Produce produce) {
  __shared__ T posted;
  if (cluster.thread_rank() == 0) posted = produce();
  cluster.sync();
  return *cluster.map_shared_rank(&posted, 0);
}

__global__ void __cluster_dims__(4, 1, 1) numberItems(unsigned *nextSerial, unsigned *serials) {
  const cg::cluster_group cluster = cg::this_cluster();
  const unsigned first = fromFirstBlock<unsigned>(cluster, [&] { return atomicAdd(nextSerial, cluster.num_threads()); });
  serials[blockIdx.x * blockDim.x + threadIdx.x] = first + cluster.thread_rank();
  cluster.sync();
}

int main() {
  const int blocks = 16, threads = 128;
  unsigned *nextSerial, *serials;
  cudaMalloc(&nextSerial, sizeof(unsigned));
  cudaMemset(nextSerial, 0, sizeof(unsigned));
  cudaMalloc(&serials, blocks * threads * sizeof(unsigned));
  numberItems<<<blocks, threads>>>(nextSerial, serials);
  return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
