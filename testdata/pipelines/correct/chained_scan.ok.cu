// Computes a prefix sum in which each warp hands its running total to the next through a flag.
// args: -- -arch=sm_90a
#include <cuda/atomic>
#include <vector>

constexpr int kWarps = 4, kThreads = 32 * kWarps;
using Flag = cuda::atomic_ref<int, cuda::thread_scope_block>;

__global__ void chained_scan(const int *in, int *out) {
    __shared__ int carry[kWarps], ready[kWarps];
    const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    if (lane == 0) ready[warp] = 0;
    __syncthreads();
    int sum = in[threadIdx.x];
    for (int distance = 1; distance < 32; distance *= 2) {
        const int lower = __shfl_up_sync(0xffffffff, sum, distance);
        if (lane >= distance) sum += lower;
    }
    if (warp > 0) {
        while (Flag(ready[warp - 1]).load(cuda::memory_order_acquire) == 0) {}
        sum += carry[warp - 1];
    }
    if (lane == 31) {
        carry[warp] = sum;
        Flag(ready[warp]).store(1, cuda::memory_order_release);
    }
    out[threadIdx.x] = sum;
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
    auto in = sample<int>(kThreads, 100), want = in;
    int *out = upload(std::vector<int>(kThreads));
    for (int i = 1; i < kThreads; ++i) want[i] += want[i - 1];
    chained_scan<<<1, kThreads>>>(upload(in), out);
    return verify(out, want);
}
