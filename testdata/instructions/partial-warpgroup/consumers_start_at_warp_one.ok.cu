// One thread loads the operands, and 128 others multiply; these must be one warpgroup, which starts at a multiple of 128.
// args: -- -arch=sm_90a
#include <cstdint>
__device__ uint32_t saddr(const void *p) { return (uint32_t)__cvta_generic_to_shared(p); }
__device__ void bar_init(uint64_t *b, int n) { asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(saddr(b)), "r"(n) : "memory"); }
__device__ void bar_expect(uint64_t *b, int n) { asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(saddr(b)), "r"(n) : "memory"); }
__device__ void bar_wait(uint64_t *b, int parity) {
    asm volatile("{ .reg .pred p; W: mbarrier.try_wait.parity.shared::cta.b64 p, [%0], %1; @!p bra W; }" ::"r"(saddr(b)), "r"(parity) : "memory");
}
__device__ void proxy_fence() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }
__device__ void bulk_load(void *to, const void *from, int n, uint64_t *b) {
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(saddr(to)), "l"(from), "r"(n), "r"(saddr(b)) : "memory");
}
__device__ uint64_t wg_desc(const void *p, uint64_t rows) { return (saddr(p) & 0x3FFFF) >> 4 | rows << 16 | 8ull << 32; }
__device__ void wg_mma(float (&d)[4], uint64_t a, uint64_t b) {
    asm volatile("wgmma.fence.sync.aligned; wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0,%1,%2,%3}, %4, %5, 1, 1, 1, 0, 0; wgmma.commit_group.sync.aligned;"
                 : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : "l"(a), "l"(b) : "memory");
}
template <int N> __device__ void wg_wait() { asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(N) : "memory"); }

constexpr int kFirst = 128;
__global__ void __launch_bounds__(kFirst + 128) product(const uint4 *a, const uint4 *b, float *c) {
    __shared__ __align__(128) uint4 as[128], bs[16];
    __shared__ uint64_t full;
    int t = threadIdx.x;
    if (t == 0) bar_init(&full, 1), proxy_fence();
    __syncthreads();
    if (t == 0) bar_expect(&full, 2304), bulk_load(as, a, 2048, &full), bulk_load(bs, b, 256, &full);
    if (t < kFirst) return;
    bar_wait(&full, 0);
    float d[4] = {};
    wg_mma(d, wg_desc(as, 64), wg_desc(bs, 8));
    wg_wait<0>();
    for (int j = 0; j < 4; ++j) c[(t - kFirst) * 4 + j] = d[j];
}
void launch(const uint4 *a, const uint4 *b, float *c) { product<<<1, kFirst + 128>>>(a, b, c); }
