// args: --enable=global-race
// The library reads all three axes, which is no reason to assume blocks along y and z.
#include <cooperative_groups.h>

__global__ void firsts(const float* x, float* out) {
  const auto grid = cooperative_groups::this_grid();
  if (threadIdx.x == 0) out[blockIdx.x] = x[grid.thread_rank()];
}
