// Finds the nearest sample in each row of a 16-bit depth image, one tensor tile for each block.
// args: -- -arch=sm_90a
#include <algorithm>
#include <cstdint>
#include <cuda.h>
#include <cuda/ptx>
#include <vector>

namespace ptx = cuda::ptx;
constexpr int kRows = 32, kCols = 64, kTiles = 2;

__global__ void depth_row_minima(const __grid_constant__ CUtensorMap depth, int *out) {
    __shared__ alignas(128) uint16_t tile[kRows][kCols];
    __shared__ uint64_t full;
    if (threadIdx.x == 0) {
        ptx::mbarrier_init(&full, 1);
        ptx::fence_proxy_async(ptx::space_shared);
        const uint32_t bytes = kRows * kCols * sizeof(uint16_t);
        const int32_t corner[2] = {0, int(blockIdx.x) * kRows};
        ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &full, bytes);
        ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, tile, &depth, corner, &full);
    }
    __syncthreads();
    while (!ptx::mbarrier_try_wait_parity(&full, 0)) {}
    int nearest = 65535;
    for (int c = 0; c < kCols; ++c) nearest = min(nearest, int(tile[threadIdx.x][c]));
    out[blockIdx.x * kRows + threadIdx.x] = nearest;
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
template <class T>
CUtensorMap tile_map(T *base, CUtensorMapDataType type, uint64_t cols, uint64_t rows, uint32_t box_cols,
                     uint32_t box_rows, CUtensorMapSwizzle swizzle = CU_TENSOR_MAP_SWIZZLE_NONE) {
    CUtensorMap map{};
    cuuint64_t size[] = {cols, rows}, pitch[] = {cols * sizeof(T)};
    cuuint32_t box[] = {box_cols, box_rows}, step[] = {1, 1};
    cuTensorMapEncodeTiled(&map, type, 2, base, size, pitch, box, step, CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle,
                           CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    return map;
}

int main() {
    auto in = sample<uint16_t>(kTiles * kRows * kCols, 60001);
    std::vector<int> want(kTiles * kRows, 65535);
    int *out = upload(want);
    for (size_t i = 0; i < in.size(); ++i) want[i / kCols] = std::min<int>(want[i / kCols], in[i]);
    CUtensorMap map = tile_map(upload(in), CU_TENSOR_MAP_DATA_TYPE_UINT16, kCols, kTiles * kRows, kCols, kRows);
    depth_row_minima<<<kTiles, kRows>>>(map, out);
    return verify(out, want);
}
