// Multiplies a matrix by a vector; the two blocks of a cluster share each piece of the vector by multicast.
// args: -- -arch=sm_90a
#include <cstdint>
#include <vector>

constexpr int kThreads = 64, kRows = 2 * kThreads, kPiece = 32, kCols = 192;

__device__ uint32_t smem_addr(const void *p) { return static_cast<uint32_t>(__cvta_generic_to_shared(p)); }
__device__ void fence_proxy_async() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }
__device__ void mbar_init(uint64_t *bar, int count) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(smem_addr(bar)), "r"(count) : "memory");
}
__device__ void mbar_expect(uint64_t *bar, int bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(smem_addr(bar)), "r"(bytes) : "memory");
}
__device__ void wait_phase(uint64_t *bar, int parity) {
    asm volatile("{\n.reg .pred p;\nAGAIN:\nmbarrier.try_wait.parity.shared::cta.b64 p, [%0], %1;\n"
                 "@p bra READY;\nbra AGAIN;\nREADY:\n}" ::"r"(smem_addr(bar)), "r"(parity) : "memory");
}
__device__ void multicast_load(void *to, const void *from, int bytes, uint64_t *bar, uint16_t blocks) {
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster"
                 " [%0], [%1], %2, [%3], %4;"
                 ::"r"(smem_addr(to)), "l"(from), "r"(bytes), "r"(smem_addr(bar)), "h"(blocks) : "memory");
}
__device__ void cluster_sync() { asm volatile("barrier.cluster.arrive;\nbarrier.cluster.wait;" ::: "memory"); }
__device__ uint32_t cluster_rank() {
    uint32_t rank;
    asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(rank));
    return rank;
}

__global__ void __cluster_dims__(2, 1, 1) paired_matvec(const int *matrix, const int *vector, int *out) {
    __shared__ __align__(128) int piece[kPiece];
    __shared__ uint64_t full;
    if (threadIdx.x == 0) {
        mbar_init(&full, 1);
        asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
    }
    cluster_sync();
    const int row = blockIdx.x * kThreads + threadIdx.x;
    int sum = 0;
    for (int step = 0; step < kCols / kPiece; ++step) {
        if (threadIdx.x == 0) {
            mbar_expect(&full, sizeof(piece));
            if (cluster_rank() == 0) multicast_load(piece, vector + step * kPiece, sizeof(piece), &full, 0b11);
        }
        wait_phase(&full, step & 1);
        for (int i = 0; i < kPiece; ++i) sum += matrix[row * kCols + step * kPiece + i] * piece[i];
        fence_proxy_async();
        cluster_sync();
    }
    out[row] = sum;
    cluster_sync();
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
    auto matrix = sample<int>(kRows * kCols, 20), vector = sample<int>(kCols, 31);
    std::vector<int> want(kRows);
    int *out = upload(want);
    for (int i = 0; i < kRows * kCols; ++i) want[i / kCols] += matrix[i] * vector[i % kCols];
    paired_matvec<<<2, kThreads>>>(upload(matrix), upload(vector), out);
    return verify(out, want);
}
