// Gathers four rows of a table with one tensor copy.
// args: -- -gencode arch=compute_100a,code=sm_100a
#include <cuda.h>
__device__ unsigned window(const void* p) { return static_cast<unsigned>(__cvta_generic_to_shared(p)); }
__device__ void prepare(unsigned long long* b, unsigned n) {
  asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(window(b)), "r"(n) : "memory");
}
__device__ void await(unsigned long long* b, unsigned parity) {
  asm volatile("{ .reg .pred p; AGAIN: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra AGAIN; }"
               ::"r"(window(b)), "r"(parity) : "memory");
}

__global__ void look_up(const __grid_constant__ CUtensorMap map, float* out) {
  __shared__ alignas(128) float rows[4][32];
  __shared__ unsigned long long full;
  if (threadIdx.x == 0) prepare(&full, 1);
  __syncthreads();
  if (threadIdx.x == 0) {
    const unsigned bytes = sizeof(rows);
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(window(&full)), "r"(bytes) : "memory");
    asm volatile("cp.async.bulk.tensor.2d.shared::cta.global.tile::gather4.mbarrier::complete_tx::bytes"
                 " [%0], [%1, {0, 7, 3, 90, 41}], [%2];" ::"r"(window(rows)), "l"(&map), "r"(window(&full)) : "memory");
  }
  await(&full, 0);
  out[threadIdx.x] = rows[threadIdx.x / 32][threadIdx.x % 32];
}

void run(float* table, float* other) {
  CUtensorMap map;
  const cuuint64_t size[2] = {32, 1000}, pitch[1] = {128};
  const cuuint32_t box[2] = {32, 1}, step[2] = {1, 1};
  cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 2, table, size, pitch, box, step,
                         CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE,
                         CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  look_up<<<1, 128>>>(map, other);
}
