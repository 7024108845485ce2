// After the butterfly, all lanes hold the same maximum.
#include <mma.h>
using namespace nvcuda::wmma;
__global__ void skipSmallTiles(const half* in, float* out) {
  __shared__ __align__(32) half tile[256];
  for (int i = threadIdx.x; i < 256; i += 32) tile[i] = in[i];
  __syncwarp();
  half top = in[256 + threadIdx.x];
  for (int gap = 16; gap > 0; gap /= 2) top = __hmax(top, __shfl_xor_sync(~0u, top, gap));
  if (__half2float(top) > 0.5f) {
    fragment<matrix_a, 16, 16, 16, half, row_major> a;
    load_matrix_sync(a, tile, 16);
    out[threadIdx.x] = a.x[0];
  }
}
void run(const half* in, float* out) { skipSmallTiles<<<1, 32>>>(in, out); }
