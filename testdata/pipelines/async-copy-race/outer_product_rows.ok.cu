// Builds an outer product one row at a time and writes each row out with a bulk copy.
// args: -- -arch=sm_90a
#include <cstdint>
#include <vector>

constexpr int kCols = 256, kRows = 12;

__device__ uint32_t smem_addr(const void *p) { return static_cast<uint32_t>(__cvta_generic_to_shared(p)); }
__device__ void fence_proxy_async() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

__global__ void outer_product_rows(const int *u, const int *v, int rows, int *out) {
    __shared__ __align__(128) int line[kCols];
    const int mine = v[threadIdx.x];
    for (int r = 0; r < rows; ++r) {
        line[threadIdx.x] = u[r] * mine;
        fence_proxy_async();
        __syncthreads();
        if (threadIdx.x == 0) {
            asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;"
                         ::"l"(out + r * kCols), "r"(smem_addr(line)), "n"(kCols * 4) : "memory");
            asm volatile("cp.async.bulk.commit_group;" ::: "memory");
            asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
        }
        __syncthreads();
    }
    if (threadIdx.x == 0) asm volatile("cp.async.bulk.wait_group 0;" ::: "memory");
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
    auto u = sample<int>(kRows, 90), v = sample<int>(kCols, 70);
    std::vector<int> want(kRows * kCols);
    int *out = upload(want);
    for (int i = 0; i < kRows * kCols; ++i) want[i] = u[i / kCols] * v[i % kCols];
    outer_product_rows<<<1, kCols>>>(upload(u), upload(v), kRows, out);
    return verify(out, want);
}
