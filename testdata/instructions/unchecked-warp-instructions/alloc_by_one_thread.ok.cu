// Reserves tensor memory and gives it back; a whole warp has to do both.
// args: -- -arch=sm_100a
#include <cstdint>
__device__ uint32_t saddr(const void *p) { return (uint32_t)__cvta_generic_to_shared(p); }
__device__ void tc_alloc(uint32_t *slot, int n) { asm volatile("tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32 [%0], %1;" ::"r"(saddr(slot)), "r"(n) : "memory"); }
__device__ void tc_free(uint32_t at, int n) { asm volatile("tcgen05.dealloc.cta_group::1.sync.aligned.b32 %0, %1;" ::"r"(at), "r"(n) : "memory"); }
__device__ void tc_before() { asm volatile("tcgen05.fence::before_thread_sync;" ::: "memory"); }
__device__ void tc_after() { asm volatile("tcgen05.fence::after_thread_sync;" ::: "memory"); }

__global__ void __launch_bounds__(128) reserve(unsigned *out) {
    __shared__ uint32_t slot;
    if (threadIdx.x < 32) tc_alloc(&slot, 64);
    tc_before(), __syncthreads(), tc_after();
    out[threadIdx.x] = slot;
    if (threadIdx.x < 32) tc_free(slot, 64);
}
int main() {
    unsigned *x;
    cudaMalloc(&x, 512);
    reserve<<<1, 128>>>(x);
    return cudaDeviceSynchronize();
}
