// Each warp puts its product where its operands were. The product needs every lane's loads first.
#include <mma.h>
using namespace nvcuda::wmma;
__global__ void product(const half* in, float* out) {
  __shared__ __align__(128) half tiles[4][512];
  half* own = tiles[threadIdx.x / 32];
  for (int i = threadIdx.x % 32; i < 512; i += 32) own[i] = in[threadIdx.x / 32 * 512 + i];
  __syncwarp();
  fragment<matrix_a, 16, 16, 16, half, row_major> a;
  fragment<matrix_b, 16, 16, 16, half, row_major> b;
  fragment<accumulator, 16, 16, 16, float> c;
  fill_fragment(c, 0);
  load_matrix_sync(a, own, 16);
  load_matrix_sync(b, own + 256, 16);
  mma_sync(c, a, b, c);
  store_matrix_sync((float*)own, c, 16, mem_row_major);
  __syncwarp();
  out[threadIdx.x] = ((float*)own)[threadIdx.x % 32];
}
void run(const half* in, float* out) { product<<<1, 128>>>(in, out); }
