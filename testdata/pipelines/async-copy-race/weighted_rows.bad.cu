// Forms a weighted sum of matrix rows: one warp fetches rows, four warps accumulate them.
// args: -- -arch=sm_90a
#include <cstdint>
#include <vector>

constexpr int kWidth = 128, kStages = 2, kRows = 8;

__device__ uint32_t smem_addr(const void *p) { return static_cast<uint32_t>(__cvta_generic_to_shared(p)); }
__device__ void fence_proxy_async() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }
__device__ void mbar_init(uint64_t *bar, int count) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(smem_addr(bar)), "r"(count) : "memory");
}
__device__ void mbar_arrive(uint64_t *bar) {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(smem_addr(bar)) : "memory"); // expect: barrier-misuse
}
__device__ void mbar_expect(uint64_t *bar, int bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(smem_addr(bar)), "r"(bytes) : "memory"); // expect: barrier-misuse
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

__global__ void __launch_bounds__(kWidth + 32) weighted_rows(const int *matrix, const int *weights, int *out) {
    __shared__ __align__(128) int row[kStages][kWidth];
    __shared__ uint64_t full[kStages], empty[kStages];
    if (threadIdx.x == 0) {
        for (int s = 0; s < kStages; ++s) {
            mbar_init(&full[s], 1);
            mbar_init(&empty[s], kWidth);
        }
        fence_proxy_async();
    }
    __syncthreads();
    if (threadIdx.x == kWidth) {
        for (int r = 0; r < kRows; ++r) {
            int s = r % kStages;
            mbar_expect(&full[s], sizeof(row[s])); // expect: barrier-misuse
            bulk_load(row[s], matrix + r * kWidth, sizeof(row[s]), &full[s]);
        }
    } else if (threadIdx.x < kWidth) {
        int sum = 0;
        for (int r = 0; r < kRows; ++r) {
            int s = r % kStages;
            mbar_wait(&full[s], (r / kStages) & 1);
            sum += weights[r] * row[s][threadIdx.x];
            fence_proxy_async();
            mbar_arrive(&empty[s]); // expect: barrier-misuse
        }
        out[threadIdx.x] = sum;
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
    auto matrix = sample<int>(kRows * kWidth, 100), weights = sample<int>(kRows, 9);
    std::vector<int> want(kWidth);
    int *out = upload(want);
    for (int i = 0; i < kRows * kWidth; ++i) want[i % kWidth] += weights[i / kWidth] * matrix[i];
    weighted_rows<<<1, kWidth + 32>>>(upload(matrix), upload(weights), out);
    return verify(out, want);
}
