// Multiplies 16x16 tiles with wmma where only the first rows are wanted.
// args: -- -arch=sm_90a
#include <mma.h>
using namespace nvcuda;

__global__ void top_rows(const half* a, const half* b, float* out) {
  __shared__ alignas(32) float result[256];
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> left;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> right;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
  wmma::fill_fragment(sum, 0.0f);
  wmma::load_matrix_sync(left, a, 16);
  wmma::load_matrix_sync(right, b, 16);
  wmma::mma_sync(sum, left, right, sum);
  __syncthreads();
  wmma::store_matrix_sync(result, sum, 16, wmma::mem_row_major);
  __syncthreads();
  if (threadIdx.x < 12) out[threadIdx.x] = result[threadIdx.x * 16];
}

void run(const half* a, const half* b, float* out) { top_rows<<<1, 32>>>(a, b, out); }
