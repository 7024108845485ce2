// Transposes a square matrix in tiles, each written back by a tensor store.
// args: -- -arch=sm_90a
#include <cstdint>
#include <cuda.h>
#include <cuda/barrier>
#include <vector>

namespace cde = cuda::device::experimental;
constexpr int kTile = 32, kSize = 64;

__global__ void tile_transpose(const int *in, const __grid_constant__ CUtensorMap out) {
    __shared__ alignas(128) int tile[kTile][kTile];
    const int left = blockIdx.x * kTile, top = blockIdx.y * kTile;
    for (int y = threadIdx.y; y < kTile; y += blockDim.y)
        tile[threadIdx.x][y] = in[(top + y) * kSize + left + threadIdx.x];
    cde::fence_proxy_async_shared_cta();
    __syncthreads();
    if (threadIdx.x == 0 && threadIdx.y == 0) {
        cde::cp_async_bulk_tensor_2d_shared_to_global(&out, top, left, tile);
        cde::cp_async_bulk_commit_group();
        cde::cp_async_bulk_wait_group_read<0>();
    }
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
    auto in = sample<int>(kSize * kSize, 5000);
    std::vector<int> want(in.size());
    int *out = upload(want);
    for (int i = 0; i < kSize * kSize; ++i) want[i] = in[i % kSize * kSize + i / kSize];
    CUtensorMap map = tile_map(out, CU_TENSOR_MAP_DATA_TYPE_INT32, kSize, kSize, kTile, kTile);
    tile_transpose<<<dim3(kSize / kTile, kSize / kTile), dim3(kTile, 8)>>>(upload(in), map);
    return verify(out, want);
}
