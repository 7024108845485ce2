// Computes C = A * B^T with a producer warpgroup, two consumer warpgroups and a three-stage TMA ring.
// args: -- -arch=sm_90a
#include <cstdint>
#include <cuda.h>
#include <cuda_fp16.h>
#include <vector>

constexpr int kM = 256, kN = 32, kK = 512, kBM = 128, kBN = 16, kBK = 64, kStages = 3, kConsumerWarps = 8;

struct Storage {
    half a[kStages][kBM][kBK], b[kStages][kBN][kBK];
    uint64_t full[kStages], empty[kStages];
};

__device__ uint32_t smem_addr(const void *p) { return static_cast<uint32_t>(__cvta_generic_to_shared(p)); }
__device__ void fence_proxy_async() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }
__device__ void mbar_init(uint64_t *bar, int count) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(smem_addr(bar)), "r"(count) : "memory");
}
__device__ void mbar_arrive(uint64_t *bar) {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(smem_addr(bar)) : "memory");
}
__device__ void mbar_expect(uint64_t *bar, int bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(smem_addr(bar)), "r"(bytes) : "memory");
}
__device__ void wait_phase(uint64_t *bar, int parity) {
    asm volatile("{\n.reg .pred p;\nAGAIN:\nmbarrier.try_wait.parity.shared::cta.b64 p, [%0], %1;\n"
                 "@p bra READY;\nbra AGAIN;\nREADY:\n}" ::"r"(smem_addr(bar)), "r"(parity) : "memory");
}
__device__ void tma_load(void *to, const CUtensorMap *map, int x, int y, uint64_t *bar) {
    asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
                 " [%0], [%1, {%2, %3}], [%4];"
                 ::"r"(smem_addr(to)), "l"(map), "r"(x), "r"(y), "r"(smem_addr(bar)) : "memory");
}
__device__ bool elect_one() {
    uint32_t chosen;
    asm volatile("{ .reg .pred p; elect.sync _|p, 0xffffffff; selp.u32 %0, 1, 0, p; }" : "=r"(chosen));
    return chosen;
}
__device__ uint64_t make_descriptor(const void *tile, uint32_t leading_bytes, uint32_t stride_bytes, uint64_t swizzle) {
    uint64_t desc = (__cvta_generic_to_shared(tile) >> 4) & 0x3FFF;
    desc |= uint64_t(leading_bytes / 16) << 16;
    desc |= uint64_t(stride_bytes / 16) << 32;
    return desc | swizzle << 62;
}
__device__ void wgmma_fence() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
__device__ void wgmma_commit() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }
template <int N> __device__ void wgmma_wait() { asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(N) : "memory"); }
__device__ void wgmma_64x16x16(float (&d)[8], uint64_t a, uint64_t b) {
    asm volatile("wgmma.mma_async.sync.aligned.m64n16k16.f32.f16.f16 {%0,%1,%2,%3,%4,%5,%6,%7}, %8, %9, 1, 1, 1, 0, 0;"
                 : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]), "+f"(d[4]), "+f"(d[5]), "+f"(d[6]), "+f"(d[7])
                 : "l"(a), "l"(b) : "memory");
}

__global__ void __launch_bounds__(384, 1)
pipelined_gemm(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b, float *c, int n, int k) {
    extern __shared__ __align__(1024) uint8_t raw[];
    Storage &s = *reinterpret_cast<Storage *>(raw);
    const int warp = __shfl_sync(0xffffffff, threadIdx.x / 32, 0), lane = threadIdx.x % 32, steps = k / kBK;
    if (warp == 0 && elect_one()) {
        for (int i = 0; i < kStages; ++i) {
            mbar_init(&s.full[i], 1);
            mbar_init(&s.empty[i], kConsumerWarps);
        }
        fence_proxy_async();
    }
    __syncthreads();
    if (warp < 4) {
        asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
        if (warp == 0 && elect_one()) {
            for (int step = 0; step < steps; ++step) {
                const int stage = step % kStages;
                wait_phase(&s.empty[stage], ((step / kStages) & 1) ^ 1);
                mbar_expect(&s.full[stage], sizeof(s.a[0]) + sizeof(s.b[0]));
                tma_load(s.a[stage], &a, step * kBK, blockIdx.y * kBM, &s.full[stage]);
                tma_load(s.b[stage], &b, step * kBK, blockIdx.x * kBN, &s.full[stage]);
            }
        }
    } else {
        asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
        const int first_row = (warp / 4 - 1) * 64;
        float acc[8] = {};
        for (int step = 0; step < steps; ++step) {
            const int stage = step % kStages;
            wait_phase(&s.full[stage], (step / kStages) & 1);
            wgmma_fence();
#pragma unroll
            for (int kk = 0; kk < kBK; kk += 16)
                wgmma_64x16x16(acc, make_descriptor(&s.a[stage][first_row][kk], 16, 1024, 1),
                               make_descriptor(&s.b[stage][0][kk], 16, 1024, 1));
            wgmma_commit();
            wgmma_wait<1>(); // The step before this one has finished with its stage.
            if (step > 0 && lane == 0) mbar_arrive(&s.empty[(step - 1) % kStages]);
        }
        wgmma_wait<0>();
        float *corner = c + (blockIdx.y * kBM + (warp - 4) * 16 + lane / 4) * n + blockIdx.x * kBN + lane % 4 * 2;
        for (int i = 0; i < 8; ++i) corner[i / 2 % 2 * 8 * n + i / 4 * 8 + i % 2] = acc[i];
    }
}

template <class T> std::vector<T> sample(int n, int range) {
    std::vector<T> values;
    for (int i = 0; i < n; ++i) values.push_back(T(float(((i + range) * 2654435761u >> 12) % range)));
    return values;
}
template <class T> T *upload(const std::vector<T> &values) {
    T *p = nullptr;
    cudaMalloc(&p, values.size() * sizeof(T));
    cudaMemcpy(p, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
    return p;
}
template <class T> int verify(const T *result, const std::vector<T> &want) {
    std::vector<T> got(want.size());
    cudaMemcpy(got.data(), result, got.size() * sizeof(T), cudaMemcpyDeviceToHost);
    return cudaGetLastError() != cudaSuccess ? 1 : got != want ? 2 : 0;
}
template <class T>
CUtensorMap tile_map(T *base, CUtensorMapDataType type, uint64_t cols, uint64_t rows, uint32_t box_cols,
                     uint32_t box_rows, CUtensorMapSwizzle swizzle = CU_TENSOR_MAP_SWIZZLE_NONE) {
    CUtensorMap map{};
    cuuint64_t size[] = {cols, rows}, pitch[] = {cols * sizeof(T)};
    cuuint32_t box[] = {box_cols, box_rows}, step[] = {1, 1};
    cuTensorMapEncodeTiled(&map, type, 2, base, size, pitch, box, step, CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle,
                           CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    return map;
}

int main() {
    auto a = sample<half>(kM * kK, 7), b = sample<half>(kN * kK, 5);
    std::vector<float> want(kM * kN);
    float *c = upload(want);
    for (int i = 0; i < kM * kN; ++i)
        for (int k = 0; k < kK; ++k) want[i] += float(a[i / kN * kK + k]) * float(b[i % kN * kK + k]);
    auto map_a = tile_map(upload(a), CU_TENSOR_MAP_DATA_TYPE_FLOAT16, kK, kM, kBK, kBM, CU_TENSOR_MAP_SWIZZLE_128B);
    auto map_b = tile_map(upload(b), CU_TENSOR_MAP_DATA_TYPE_FLOAT16, kK, kN, kBK, kBN, CU_TENSOR_MAP_SWIZZLE_128B);
    cudaFuncSetAttribute(pipelined_gemm, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Storage));
    pipelined_gemm<<<dim3(kN / kBN, kM / kBM), 384, sizeof(Storage)>>>(map_a, map_b, c, kN, kK);
    return verify(c, want);
}
