// args: --enable=global-race
#include <cuda_runtime.h>
#include <cstdlib>
#include <cstdint>
__global__ void level(const int* ptr, const int* col, const float* val, float* x, int lo, int hi) {
  // Rows are sorted by level, and read only rows of earlier levels.
  int r = lo + blockIdx.x * blockDim.x + threadIdx.x;
  if (r >= hi) return;
  float s = x[r];
  for (int e = ptr[r]; e < ptr[r + 1]; e++) s -= val[e] * x[col[e]];
  x[r] = s;
}
void launch(const int* p, const int* c, const float* v, float* x, int lo, int hi) {
  level<<<(hi - lo + 63) / 64, 64>>>(p, c, v, x, lo, hi);
}
