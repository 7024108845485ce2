// Finds the element-wise maximum of rows; the first block of the cluster merges the results of all four.
// args: -- -arch=sm_90a
#include <algorithm>
#include <cooperative_groups.h>
#include <vector>

namespace cg = cooperative_groups;
constexpr int kWidth = 128, kBlocks = 4, kRowsPerBlock = 8;

__global__ void __cluster_dims__(kBlocks, 1, 1) cluster_envelope(const int *rows, int *out) {
    __shared__ int partial[kWidth];
    cg::cluster_group cluster = cg::this_cluster();
    int best = 0;
    for (int r = 0; r < kRowsPerBlock; ++r)
        best = max(best, rows[(cluster.block_rank() * kRowsPerBlock + r) * kWidth + threadIdx.x]);
    partial[threadIdx.x] = best;
    cluster.sync();
    if (cluster.block_rank() == 0) {
        for (int peer = 1; peer < kBlocks; ++peer)
            best = max(best, cluster.map_shared_rank(partial, peer)[threadIdx.x]); // expect: cluster-exit
        out[threadIdx.x] = best;
    }
} // expect: cluster-exit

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
    auto rows = sample<int>(kBlocks * kRowsPerBlock * kWidth, 9973);
    std::vector<int> want(kWidth);
    int *out = upload(want);
    for (size_t i = 0; i < rows.size(); ++i) want[i % kWidth] = std::max(want[i % kWidth], rows[i]);
    cluster_envelope<<<kBlocks, kWidth>>>(upload(rows), out);
    return verify(out, want);
}
