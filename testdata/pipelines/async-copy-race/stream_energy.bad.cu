// Accumulates the squared samples of each channel while chunks stream through a three-stage ring.
// args: -- -arch=sm_90a
#include <cstdint>
#include <cuda/ptx>
#include <vector>

namespace ptx = cuda::ptx;
constexpr int kChannels = 128, kStages = 3, kChunks = 10;

__global__ void stream_energy(const int *in, int chunks, int *out) {
    __shared__ __align__(128) int ring[kStages][kChannels];
    __shared__ uint64_t full[kStages];
    auto fetch = [&](int chunk) {
        int s = chunk % kStages;
        ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &full[s], sizeof(ring[s]));
        const int *from = in + chunk * kChannels;
        ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, ring[s], from, sizeof(ring[s]), &full[s]);
    };
    if (threadIdx.x == 0) {
        for (int s = 0; s < kStages; ++s) ptx::mbarrier_init(&full[s], 1);
        ptx::fence_proxy_async(ptx::space_shared);
        for (int chunk = 0; chunk < kStages && chunk < chunks; ++chunk) fetch(chunk);
    }
    __syncthreads();
    int energy = 0;
    for (int chunk = 0; chunk < chunks; ++chunk) {
        int s = chunk % kStages;
        while (!ptx::mbarrier_try_wait_parity(&full[s], chunk & 1)) {} // expect: async-copy-race|barrier-deadlock
        energy += ring[s][threadIdx.x] * ring[s][threadIdx.x];
        ptx::fence_proxy_async(ptx::space_shared);
        __syncthreads();
        if (threadIdx.x == 0 && chunk + kStages < chunks) fetch(chunk + kStages);
    }
    out[threadIdx.x] = energy;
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
    auto in = sample<int>(kChunks * kChannels, 50);
    std::vector<int> want(kChannels);
    int *out = upload(want);
    for (int i = 0; i < kChunks * kChannels; ++i) want[i % kChannels] += in[i] * in[i];
    stream_energy<<<1, kChannels>>>(upload(in), kChunks, out);
    return verify(out, want);
}
