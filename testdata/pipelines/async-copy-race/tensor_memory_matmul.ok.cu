// Multiplies a 128xK matrix by the transpose of a 16xK matrix, accumulating in tensor memory.
// args: -- -arch=sm_100a
#include <cstdint>

constexpr int kM = 128, kN = 16, kK = 64;
constexpr uint32_t kInstruction = 1 << 4 | kN / 8 << 17 | kM / 16 << 24; // f32 += f16 * f16, both K-major
constexpr uint64_t kVersion = 1ull << 46;

__device__ uint32_t smem_addr(const void *p) { return static_cast<uint32_t>(__cvta_generic_to_shared(p)); }
__device__ void fence_proxy_async() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }
__device__ void mbar_init(uint64_t *bar, int count) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(smem_addr(bar)), "r"(count) : "memory");
}
__device__ void mbar_wait(uint64_t *bar, int parity) {
    for (uint32_t done = 0; !done;)
        asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
                     : "=r"(done) : "r"(smem_addr(bar)), "r"(parity) : "memory");
}
// An unswizzled K-major operand, stored as [16-byte column][row].
__device__ uint64_t describe(const void *tile, uint64_t rows) {
    return (smem_addr(tile) & 0x3FFFF) >> 4 | rows << 16 | uint64_t(128 >> 4) << 32;
}

__global__ void __launch_bounds__(kM) tensor_memory_matmul(const uint4 *a, const uint4 *b, float *c) {
    __shared__ __align__(128) uint4 a_tile[2][kM], b_tile[2][kN];
    __shared__ uint64_t done;
    __shared__ uint32_t tmem;
    const int tid = threadIdx.x;
    if (tid == 0) mbar_init(&done, 1);
    if (tid < 32)
        asm volatile("tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32 [%0], 32;"
                     ::"r"(smem_addr(&tmem)) : "memory");
    for (int step = 0; step < kK / 16; ++step) {
        if (step > 0) mbar_wait(&done, (step - 1) & 1);
        for (int part = 0; part < 2; ++part) {
            a_tile[part][tid] = a[tid * kK / 8 + 2 * step + part];
            if (tid < kN) b_tile[part][tid] = b[tid * kK / 8 + 2 * step + part];
        }
        fence_proxy_async();
        __syncthreads();
        if (tid == 0) {
            asm volatile("tcgen05.fence::after_thread_sync;" ::: "memory");
            asm volatile("{ .reg .pred p; setp.ne.b32 p, %4, 0;\n"
                         "tcgen05.mma.cta_group::1.kind::f16 [%0], %1, %2, %3, p; }"
                         ::"r"(tmem), "l"(describe(a_tile, kM) | kVersion), "l"(describe(b_tile, kN) | kVersion),
                         "r"(kInstruction), "r"(step) : "memory");
            asm volatile("tcgen05.commit.cta_group::1.mbarrier::arrive::one.b64 [%0];" ::"l"(&done) : "memory");
        }
    }
    mbar_wait(&done, (kK / 16 - 1) & 1);
    asm volatile("tcgen05.fence::after_thread_sync;" ::: "memory");
    for (int n = 0; n < kN; ++n) {
        uint32_t bits;
        asm volatile("tcgen05.ld.sync.aligned.32x32b.x1.b32 {%0}, [%1];\ntcgen05.wait::ld.sync.aligned;"
                     : "=r"(bits) : "r"(tmem + (tid / 32 * 32 << 16) + n) : "memory");
        c[tid * kN + n] = __uint_as_float(bits);
    }
    asm volatile("tcgen05.fence::before_thread_sync;" ::: "memory");
    __syncthreads();
    if (tid < 32) asm volatile("tcgen05.dealloc.cta_group::1.sync.aligned.b32 %0, 32;" ::"r"(tmem) : "memory");
}

int main() {
    uint4 *a, *b;
    float *c;
    cudaMalloc(&a, kM * kK * 2);
    cudaMalloc(&b, kN * kK * 2);
    cudaMalloc(&c, kM * kN * sizeof(float));
    cudaMemset(a, 0x3c, kM * kK * 2);
    cudaMemset(b, 0x38, kN * kK * 2);
    tensor_memory_matmul<<<1, kM>>>(a, b, c);
    return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
