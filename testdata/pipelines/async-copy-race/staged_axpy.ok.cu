// Computes a * x + y on chunks of both vectors that arrive by bulk copy.
// args: -- -arch=sm_90a
#include <cstdint>
#include <vector>

constexpr int kChunk = 2048, kThreads = 128, kBlocks = 4;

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

__global__ void staged_axpy(float a, const float *x, const float *y, float *out) {
    __shared__ __align__(128) float xs[kChunk], ys[kChunk];
    __shared__ uint64_t full;
    const int base = blockIdx.x * kChunk;
    if (threadIdx.x == 0) {
        mbar_init(&full, 1);
        fence_proxy_async();
    }
    __syncthreads();
    if (threadIdx.x == 0) {
        mbar_expect(&full, sizeof(xs) + sizeof(ys));
        bulk_load(xs, x + base, sizeof(xs), &full);
        bulk_load(ys, y + base, sizeof(ys), &full);
    }
    mbar_wait(&full, 0);
    for (int i = threadIdx.x; i < kChunk; i += kThreads) out[base + i] = a * xs[i] + ys[i];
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
    auto x = sample<float>(kBlocks * kChunk, 100), y = sample<float>(kBlocks * kChunk, 37);
    std::vector<float> want(x.size());
    float *out = upload(want);
    for (int i = 0; i < kBlocks * kChunk; ++i) want[i] = 3 * x[i] + y[i];
    staged_axpy<<<kBlocks, kThreads>>>(3, upload(x), upload(y), out);
    return verify(out, want);
}
