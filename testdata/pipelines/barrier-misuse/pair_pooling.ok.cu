// Max-pools neighbouring pairs of a chunk that arrives by bulk copy.
// args: -- -arch=sm_90a
#include <algorithm>
#include <cstdint>
#include <vector>

constexpr int kThreads = 128, kChunk = 2 * kThreads, kBlocks = 2;

__device__ uint32_t smem_addr(const void *p) { return static_cast<uint32_t>(__cvta_generic_to_shared(p)); }
__device__ void fence_proxy_async() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }
__device__ void mbar_init(uint64_t *bar, int count) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(smem_addr(bar)), "r"(count) : "memory");
}
__device__ void mbar_expect(uint64_t *bar, int bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(smem_addr(bar)), "r"(bytes) : "memory");
}
__device__ void mbar_wait(uint64_t *bar, int parity) {
    for (uint32_t done = 0; !done;)
        asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
                     : "=r"(done) : "r"(smem_addr(bar)), "r"(parity) : "memory");
}
__device__ void bulk_load(void *to, const void *from, int bytes, uint64_t *bar) {
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
                 ::"r"(smem_addr(to)), "l"(from), "r"(bytes), "r"(smem_addr(bar)) : "memory");
}

__global__ void pair_pooling(const float *in, float *out) {
    __shared__ __align__(16) float chunk[kChunk];
    __shared__ uint64_t full;
    if (threadIdx.x == 0) {
        mbar_init(&full, 1);
        fence_proxy_async();
        mbar_expect(&full, sizeof(chunk));
        bulk_load(chunk, in + blockIdx.x * kChunk, sizeof(chunk), &full);
    }
    __syncthreads();
    mbar_wait(&full, 0);
    out[blockIdx.x * kThreads + threadIdx.x] = fmaxf(chunk[2 * threadIdx.x], chunk[2 * threadIdx.x + 1]);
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
    auto in = sample<float>(kBlocks * kChunk, 800);
    std::vector<float> want(kBlocks * kThreads);
    float *out = upload(want);
    for (int i = 0; i < kBlocks * kThreads; ++i) want[i] = std::max(in[2 * i], in[2 * i + 1]);
    pair_pooling<<<kBlocks, kThreads>>>(upload(in), out);
    return verify(out, want);
}
