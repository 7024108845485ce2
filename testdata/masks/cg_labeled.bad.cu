#include <cuda_runtime.h>
#define FULL 0xffffffffu
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
namespace cg = cooperative_groups;
__global__ void k(const int* key, const int* val, int* sum) {
  auto w = cg::tiled_partition<32>(cg::this_thread_block());
  int i = blockIdx.x * blockDim.x + threadIdx.x, b = key[i] & 15, s = 0;
  auto g = cg::labeled_partition(w, b);
  if (g.thread_rank() == 0) s = cg::reduce(g, val[i], cg::plus<int>());  // expect: warp-mask
  if (g.thread_rank() == 0) atomicAdd(sum + b, s);
  __syncthreads();
}
template <class T>
T* buf() {
  T* p;
  cudaMallocManaged(&p, sizeof(T) << 20);
  return p;
}
int main() {
  k<<<4, 128>>>(buf<int>(), buf<int>(), buf<int>());
  return cudaDeviceSynchronize();
}
