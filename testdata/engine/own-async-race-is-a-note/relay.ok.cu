// The first lane of each warp whose channel has packets relays them: bulk load, then bulk store, through one buffer.
// args: -- -arch=sm_90a
#include <cuda_runtime.h>

__global__ void relay(const int *counts, const char *in, char *out) {
    __shared__ __align__(128) char buffers[4][512];
    __shared__ __align__(8) unsigned long long bars[4];
    const int warp = threadIdx.x / 32;
    const unsigned at = __cvta_generic_to_shared(buffers[warp]), mbar = __cvta_generic_to_shared(&bars[warp]);
    if (threadIdx.x % 32 != 0) return;
    asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(mbar));
    asm volatile("fence.proxy.async.shared::cta;");
    if (counts[warp] <= 0) return;
    for (int i = 0; i < 2; ++i) {
        const int offset = (warp * 2 + i) * 512;
        asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
        asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], 512;" ::"r"(mbar));
        asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], 512, [%2];"
                     ::"r"(at), "l"(in + offset), "r"(mbar) : "memory");
        asm volatile("{ .reg .pred p; AGAIN: mbarrier.try_wait.parity.shared::cta.b64 p, [%0], %1; @!p bra AGAIN; }"
                     ::"r"(mbar), "r"(i & 1) : "memory");
        asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 512;"
                     ::"l"(out + offset), "r"(at) : "memory");
        asm volatile("cp.async.bulk.commit_group;");
    }
    asm volatile("cp.async.bulk.wait_group 0;" ::: "memory");
}

void run(const int *counts, const char *in, char *out) { relay<<<1, 128>>>(counts, in, out); }
