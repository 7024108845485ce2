// Fetches four chosen rows of a matrix with one gathering tensor copy, which moves four boxes.
// args: -- -arch=sm_100a
#include <cuda.h>
#include <cstdint>
__device__ uint32_t saddr(const void *p) { return (uint32_t)__cvta_generic_to_shared(p); }
__device__ void bar_init(uint64_t *b, int n) { asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(saddr(b)), "r"(n) : "memory"); }
__device__ void bar_expect(uint64_t *b, int n) { asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(saddr(b)), "r"(n) : "memory"); }
__device__ void bar_wait(uint64_t *b, int parity) {
    asm volatile("{ .reg .pred p; W: mbarrier.try_wait.parity.shared::cta.b64 p, [%0], %1; @!p bra W; }" ::"r"(saddr(b)), "r"(parity) : "memory");
}
__device__ void proxy_fence() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

__global__ void gather(const __grid_constant__ CUtensorMap map, const int *rows, float *out) {
    __shared__ __align__(128) float tile[4][32];
    __shared__ uint64_t full;
    if (threadIdx.x == 0) bar_init(&full, 1), proxy_fence();
    __syncthreads();
    if (threadIdx.x == 0) {
        bar_expect(&full, sizeof(tile));
        asm volatile("cp.async.bulk.tensor.2d.shared::cta.global.tile::gather4.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3, %4, %5, %6}], [%7];"
                     ::"r"(saddr(tile)), "l"(&map), "r"(0), "r"(rows[0]), "r"(rows[1]), "r"(rows[2]), "r"(rows[3]), "r"(saddr(&full)) : "memory");
    }
    bar_wait(&full, 0);
    out[threadIdx.x] = tile[threadIdx.x / 32][threadIdx.x % 32];
}
void launch(float *matrix, const int *rows, float *out) {
    CUtensorMap map;
    cuuint64_t size[] = {32, 1024}, pitch[] = {128};
    cuuint32_t box[] = {32, 1}, step[] = {1, 1};
    cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 2, matrix, size, pitch, box, step, CU_TENSOR_MAP_INTERLEAVE_NONE,
                           CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    gather<<<1, 128>>>(map, rows, out);
}
