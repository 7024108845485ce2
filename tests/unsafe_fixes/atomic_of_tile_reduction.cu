// Every lane has the sum of its tile.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
namespace cg = cooperative_groups;
__global__ void k(const int* x, int* out, int n) {
  __shared__ int total;
  const int t = threadIdx.x;
  if (t == 0) total = 0;
  __syncthreads();
  total += cg::reduce(cg::tiled_partition<8>(cg::this_thread_block()), x[t], cg::plus<int>());
  __syncthreads();
  if (t == 0) *out = total;
}
void run(int* x, int* out, int n) { k<<<1, 128>>>(x, out, n); }
