// Pads a row with zeros, and then fetches its valid part over them with a bulk copy.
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

__global__ void padded_row(const float *in, float *out) {
    __shared__ __align__(128) float row[256];
    __shared__ uint64_t full;
    int t = threadIdx.x;
    if (t == 0) bar_init(&full, 1), proxy_fence();
    __syncthreads();
    row[t] = 0;
    proxy_fence();
    __syncthreads();
    if (t == 0) bar_expect(&full, 800), bulk_load(row, in, 800, &full);
    bar_wait(&full, 0);
    out[t] = row[255 - t];
}
void launch(const float *in, float *out) { padded_row<<<1, 256>>>(in, out); }
