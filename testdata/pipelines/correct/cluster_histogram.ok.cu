// Counts values into bins that are dealt out over the shared memory of a cluster.
// args: -- -arch=sm_90a
#include <cooperative_groups.h>
#include <vector>

namespace cg = cooperative_groups;
constexpr int kThreads = 128, kClusterSize = 4, kBinsPerBlock = 64, kBins = kClusterSize * kBinsPerBlock;

__global__ void __cluster_dims__(kClusterSize, 1, 1) cluster_histogram(const unsigned *values, int n, int *counts) {
    __shared__ int bins[kBinsPerBlock];
    cg::cluster_group cluster = cg::this_cluster();
    if (threadIdx.x < kBinsPerBlock) bins[threadIdx.x] = 0;
    cluster.sync();
    for (int i = blockIdx.x * kThreads + threadIdx.x; i < n; i += gridDim.x * kThreads) {
        const unsigned bin = values[i] % kBins;
        atomicAdd(cluster.map_shared_rank(&bins[bin / kClusterSize], bin % kClusterSize), 1);
    }
    cluster.sync();
    if (threadIdx.x < kBinsPerBlock)
        atomicAdd(&counts[threadIdx.x * kClusterSize + cluster.block_rank()], bins[threadIdx.x]);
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
    constexpr int n = 5000;
    auto values = sample<unsigned>(n, 100003);
    std::vector<int> want(kBins);
    int *counts = upload(want);
    for (unsigned value : values) ++want[value % kBins];
    cluster_histogram<<<2 * kClusterSize, kThreads>>>(upload(values), n, counts);
    return verify(counts, want);
}
