// Takes diffusion steps on a ring of cells that is spread over the four blocks of a cluster.
// args: -- -arch=sm_90a
#include <cooperative_groups.h>
#include <vector>

namespace cg = cooperative_groups;
constexpr int kCells = 64, kBlocks = 4, kTotal = kCells * kBlocks, kSteps = 3;

__global__ void __cluster_dims__(kBlocks, 1, 1) ring_diffusion(int *state) {
    __shared__ int cell[kCells];
    cg::cluster_group cluster = cg::this_cluster();
    const int tid = threadIdx.x, rank = cluster.block_rank();
    const int *before = cluster.map_shared_rank(cell, (rank + kBlocks - 1) % kBlocks);
    const int *after = cluster.map_shared_rank(cell, (rank + 1) % kBlocks);
    int value = state[blockIdx.x * kCells + tid];
    cluster.sync();
    for (int step = 0; step < kSteps; ++step) {
        cell[tid] = value; // expect: shared-race
        __syncthreads();
        const int left = tid > 0 ? cell[tid - 1] : before[kCells - 1]; // expect: shared-race
        const int right = tid < kCells - 1 ? cell[tid + 1] : after[0]; // expect: shared-race
        value = (left + 2 * value + right) / 4;
        cluster.sync();
    }
    state[blockIdx.x * kCells + tid] = value;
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
    auto want = sample<int>(kTotal, 4000);
    int *state = upload(want);
    for (int step = 0; step < kSteps; ++step) {
        auto old = want;
        for (int i = 0; i < kTotal; ++i)
            want[i] = (old[(i + kTotal - 1) % kTotal] + 2 * old[i] + old[(i + 1) % kTotal]) / 4;
    }
    ring_diffusion<<<kBlocks, kCells>>>(state);
    return verify(state, want);
}
