// Scales rows of 16 values; one thread of each row fetches the row's scale.
// args: -- -arch=sm_90
#include <cooperative_groups.h>

namespace cg = cooperative_groups;

__global__ void scale_rows(const float *scales, float *data) {
    __shared__ float scale[8];
    auto tile = cg::tiled_partition<16>(cg::this_thread_block());
    const int row = tile.meta_group_rank();
    cg::invoke_one(tile, [&] { scale[row] = scales[row]; });
    tile.sync();
    data[threadIdx.x] *= scale[row];
}

int main() {
    static float h_scales[8];
    for (int i = 0; i < 8; ++i)
        h_scales[i] = 1.0f + i;
    float *scales;
    cudaMalloc(&scales, sizeof(h_scales));
    cudaMemcpy(scales, h_scales, sizeof(h_scales), cudaMemcpyHostToDevice);
    static float h_data[128];
    for (int i = 0; i < 128; ++i)
        h_data[i] = 0.5f * i;
    float *data;
    cudaMalloc(&data, sizeof(h_data));
    cudaMemcpy(data, h_data, sizeof(h_data), cudaMemcpyHostToDevice);
    scale_rows<<<1, 128>>>(scales, data);
    return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
