// Swaps values between the two warps of each tile of 64 threads.
// args: -- -arch=sm_90
#include <cooperative_groups.h>
#include <cuda_runtime.h>
#include <vector>

namespace cg = cooperative_groups;

__global__ void pair_warps(float *values) {
    __shared__ float staged[128];
    const cg::thread_block block = cg::this_thread_block();
    const auto tile = cg::tiled_partition<64>(block);
    staged[threadIdx.x] = values[threadIdx.x];
    tile.sync();
    values[threadIdx.x] = staged[threadIdx.x ^ 32];
}

int main() {
    float *values;
    cudaMalloc(&values, 128 * sizeof(float));
    std::vector<float> h_values(128);
    for (int i = 0; i < 128; ++i)
        h_values[i] = i;
    cudaMemcpy(values, h_values.data(), h_values.size() * sizeof(float), cudaMemcpyHostToDevice);
    pair_warps<<<1, 128>>>(values);
    return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
