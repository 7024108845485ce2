// Two warpgroups multiply 128x16 by 16x16 and pass the product through shared memory for coalesced stores.
// args: -- -arch=sm_90a
#include <cstdint>
#include <cuda_fp16.h>
#include <vector>

constexpr int kM = 128, kN = 16, kK = 16;

union Storage {
    struct { uint4 a[2][kM], b[2][kN]; } mainloop;
    float epilogue[kM][kN];
};

__device__ uint32_t smem_addr(const void *p) { return static_cast<uint32_t>(__cvta_generic_to_shared(p)); }
__device__ void fence_proxy_async() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }
__device__ void named_sync(int id, int count) { asm volatile("bar.sync %0, %1;" ::"r"(id), "r"(count) : "memory"); }
// An unswizzled K-major operand, stored as [16-byte column][row].
__device__ uint64_t describe(const void *tile, uint64_t rows) {
    return (smem_addr(tile) & 0x3FFFF) >> 4 | rows << 16 | uint64_t(128 >> 4) << 32;
}
__device__ void wgmma_fence() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
__device__ void wgmma_commit() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }
template <int N> __device__ void wgmma_wait() { asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(N) : "memory"); }
__device__ void wgmma_64x16x16(float (&d)[8], uint64_t a, uint64_t b) {
    asm volatile("wgmma.mma_async.sync.aligned.m64n16k16.f32.f16.f16 {%0,%1,%2,%3,%4,%5,%6,%7}, %8, %9, 1, 1, 1, 0, 0;"
                 : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]), "+f"(d[4]), "+f"(d[5]), "+f"(d[6]), "+f"(d[7])
                 : "l"(a), "l"(b) : "memory");
}

__global__ void __launch_bounds__(256) two_group_matmul(const uint4 *a, const uint4 *b, float *c) {
    __shared__ __align__(128) Storage storage;
    const int tid = threadIdx.x, group = tid / 128;
    storage.mainloop.a[tid % 2][tid / 2] = a[tid];
    if (tid < 2 * kN) storage.mainloop.b[tid % 2][tid / 2] = b[tid];
    fence_proxy_async();
    __syncthreads();
    float acc[8] = {};
    wgmma_fence();
    wgmma_64x16x16(acc, describe(&storage.mainloop.a[0][64 * group], kM), describe(storage.mainloop.b, kN));
    wgmma_commit();
    wgmma_wait<0>();
    named_sync(3, 256);
    for (int i = 0; i < 8; ++i)
        storage.epilogue[tid / 32 * 16 + tid % 32 / 4 + i / 2 % 2 * 8][i / 4 * 8 + tid % 4 * 2 + i % 2] = acc[i];
    named_sync(1 + group, 128);
    for (int row = 64 * group + tid % 128 / kN; row < 64 * (group + 1); row += 128 / kN)
        c[row * kN + tid % kN] = storage.epilogue[row][tid % kN];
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

int main() {
    auto a = sample<half>(kM * kK, 11), b = sample<half>(kN * kK, 7);
    std::vector<float> want(kM * kN);
    float *c = upload(want);
    for (int i = 0; i < kM * kN; ++i)
        for (int k = 0; k < kK; ++k) want[i] += float(a[i / kN * kK + k]) * float(b[i % kN * kK + k]);
    two_group_matmul<<<1, 256>>>(reinterpret_cast<uint4 *>(upload(a)), reinterpret_cast<uint4 *>(upload(b)), c);
    return verify(c, want);
}
