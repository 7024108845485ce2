// A tile without its parent's type keeps its rank in bit-fields of a word that starts undefined.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
namespace cg = cooperative_groups;

__global__ void rowSums(float* sums, const float* in, int rows) {
  cg::thread_block_tile<32> warp = cg::tiled_partition<32>(cg::this_thread_block());
  const int row = blockIdx.x * warp.meta_group_size() + warp.meta_group_rank();
  if (row >= rows) return;
  sums[row] = cg::reduce(warp, in[row * 32 + warp.thread_rank()], cg::plus<float>());
}

void run(float* sums, const float* in, int rows) { rowSums<<<(rows + 7) / 8, 256>>>(sums, in, rows); }
