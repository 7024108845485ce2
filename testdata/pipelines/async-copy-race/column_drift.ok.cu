// Sums, for each column of a tile, how far its entries lie from the tile's last row.
// args: -- -arch=sm_90a
#include <cstdint>
#include <cuda.h>
#include <vector>

constexpr int kRows = 32, kCols = 64, kTiles = 4;

__device__ uint32_t smem_addr(const void *p) { return static_cast<uint32_t>(__cvta_generic_to_shared(p)); }
__device__ void fence_proxy_async() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }
__device__ void mbar_init(uint64_t *bar, int count) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(smem_addr(bar)), "r"(count) : "memory");
}
__device__ void mbar_expect(uint64_t *bar, int bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(smem_addr(bar)), "r"(bytes) : "memory");
}
__device__ void mbar_wait(uint64_t *bar, int parity) {
    for (uint32_t done = 0; !done;)
        asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
                     : "=r"(done) : "r"(smem_addr(bar)), "r"(parity) : "memory");
}
__device__ void tma_load(void *to, const CUtensorMap *map, int x, int y, uint64_t *bar) {
    asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
                 " [%0], [%1, {%2, %3}], [%4];"
                 ::"r"(smem_addr(to)), "l"(map), "r"(x), "r"(y), "r"(smem_addr(bar)) : "memory");
}

__global__ void column_drift(const __grid_constant__ CUtensorMap map, int *out) {
    __shared__ __align__(128) int tile[kRows][kCols];
    __shared__ uint64_t full;
    if (threadIdx.x == 0) {
        mbar_init(&full, 1);
        fence_proxy_async();
    }
    __syncthreads();
    if (threadIdx.x == 0) {
        mbar_expect(&full, sizeof(tile));
        tma_load(tile, &map, 0, blockIdx.x * kRows, &full);
    }
    mbar_wait(&full, 0);
    int last = tile[kRows - 1][threadIdx.x], drift = 0;
    for (int r = 0; r < kRows; ++r) drift += tile[r][threadIdx.x] - last;
    out[blockIdx.x * kCols + threadIdx.x] = drift;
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
    auto in = sample<int>(kTiles * kRows * kCols, 100);
    std::vector<int> want(kTiles * kCols);
    int *out = upload(want);
    for (int r = 0; r < kTiles * kRows; ++r)
        for (int c = 0; c < kCols; ++c)
            want[r / kRows * kCols + c] += in[r * kCols + c] - in[(r / kRows * kRows + kRows - 1) * kCols + c];
    CUtensorMap map = tile_map(upload(in), CU_TENSOR_MAP_DATA_TYPE_INT32, kCols, kTiles * kRows, kCols, kRows);
    column_drift<<<kTiles, kCols>>>(map, out);
    return verify(out, want);
}
