// Evaluates 128 polynomials at x = 2 while a producer warp streams their coefficients through a ring.
// args: -- -arch=sm_90a
#include <cstdint>
#include <vector>

constexpr int kWorkers = 128, kStages = 2, kTerms = 6;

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
__device__ void mbar_wait(uint64_t *bar, int parity) {
    for (uint32_t done = 0; !done;)
        asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
                     : "=r"(done) : "r"(smem_addr(bar)), "r"(parity) : "memory");
}
__device__ void bulk_load(void *to, const void *from, int bytes, uint64_t *bar) {
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
                 ::"r"(smem_addr(to)), "l"(from), "r"(bytes), "r"(smem_addr(bar)) : "memory");
}

__global__ void horner_stream(const int *coefficients, int *out) {
    __shared__ __align__(128) int term[kStages][kWorkers];
    __shared__ uint64_t full[kStages], empty[kStages];
    if (threadIdx.x == 0) {
        for (int s = 0; s < kStages; ++s) {
            mbar_init(&full[s], 1);
            mbar_init(&empty[s], kWorkers);
        }
        fence_proxy_async();
    }
    __syncthreads();
    if (threadIdx.x < kWorkers) {
        int value = 0;
        for (int t = 0; t < kTerms; ++t) {
            mbar_wait(&full[t % kStages], t / kStages % 2);
            value = 2 * value + term[t % kStages][threadIdx.x];
            fence_proxy_async();
            mbar_arrive(&empty[t % kStages]);
        }
        out[threadIdx.x] = value;
    } else if (threadIdx.x == kWorkers) {
        for (int t = 0; t < kTerms; ++t) {
            if (t >= kStages) mbar_wait(&empty[t % kStages], (t / kStages - 1) % 2);
            mbar_expect(&full[t % kStages], sizeof(term[0]));
            bulk_load(term[t % kStages], coefficients + t * kWorkers, sizeof(term[0]), &full[t % kStages]);
        }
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

int main() {
    auto coefficients = sample<int>(kTerms * kWorkers, 30);
    std::vector<int> want(kWorkers);
    int *out = upload(want);
    for (int i = 0; i < kTerms * kWorkers; ++i) want[i % kWorkers] = 2 * want[i % kWorkers] + coefficients[i];
    horner_stream<<<1, kWorkers + 32>>>(upload(coefficients), out);
    return verify(out, want);
}
