// Mirrors the values of each block of a cluster and adds the block's rank.
// args: -- -arch=sm_90
#include <cooperative_groups.h>

namespace cg = cooperative_groups;

__global__ void __cluster_dims__(2, 1, 1) mirror(int *data) {
    __shared__ int staged[128];
    cg::cluster_group cluster = cg::this_cluster();
    int *mine = data + blockIdx.x * 128;
    cluster.sync();
    staged[threadIdx.x] = mine[threadIdx.x]; // expect: shared-race
    mine[threadIdx.x] = staged[127 - threadIdx.x] + cluster.block_rank(); // expect: shared-race
}

int main() {
    static int h_data[2 * 128];
    for (int i = 0; i < 2 * 128; ++i)
        h_data[i] = i;
    int *data;
    cudaMalloc(&data, sizeof(h_data));
    cudaMemcpy(data, h_data, sizeof(h_data), cudaMemcpyHostToDevice);
    mirror<<<2, 128>>>(data);
    return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
