// A loading warp feeds a ring of four stages and returns; the others exchange values through a scratch row.
// Wrong edit: __syncthreads() in the consumers' loop. With five tiles or more the loader waits for them, and they for it.
#include <cstdint>
__device__ uint32_t saddr(const void *p) { return (uint32_t)__cvta_generic_to_shared(p); }
__device__ void bar_init(uint64_t *b, int n) { asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(saddr(b)), "r"(n) : "memory"); }
__device__ void bar_arrive(uint64_t *b) { asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(saddr(b)) : "memory"); }
__device__ void bar_expect(uint64_t *b, int n) { asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(saddr(b)), "r"(n) : "memory"); }
__device__ void bar_wait(uint64_t *b, int parity) {
    asm volatile("{ .reg .pred p; W: mbarrier.try_wait.parity.shared::cta.b64 p, [%0], %1; @!p bra W; }" ::"r"(saddr(b)), "r"(parity) : "memory");
}
__device__ void proxy_fence() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }
__device__ void bulk_load(void *to, const void *from, int n, uint64_t *b) {
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(saddr(to)), "l"(from), "r"(n), "r"(saddr(b)) : "memory");
}

__global__ void __launch_bounds__(160) mix(const float *in, float *out, int tiles) {
    __shared__ __align__(128) float ring[4][128], scratch[4][128];
    __shared__ uint64_t full[4], empty[4];
    int t = threadIdx.x;
    if (t == 0) { for (int s = 0; s < 4; ++s) bar_init(&full[s], 1), bar_init(&empty[s], 128); proxy_fence(); }
    __syncthreads();
    if (t >= 128) {
        for (int i = 0; t == 128 && i < tiles; ++i) {
            bar_wait(&empty[i % 4], (i / 4 & 1) ^ 1);
            bar_expect(&full[i % 4], 512), bulk_load(ring[i % 4], in + i * 128, 512, &full[i % 4]);
        }
        return;
    }
    for (int i = 0; i < tiles; ++i) {
        bar_wait(&full[i % 4], i / 4 & 1);
        scratch[i % 4][t] = __expf(ring[i % 4][t]);
        out[i * 128 + t] = scratch[i % 4][127 - t];
        proxy_fence();
        bar_arrive(&empty[i % 4]);
    }
}
// A small test. Other files launch the kernel with any number of tiles.
void smoke_test(const float *in, float *out) { mix<<<1, 160>>>(in, out, 4); }
