// Adds up sizes in a type that the build chooses.
#include <cuda_runtime.h>
#include <vector>

#ifdef WIDE_TOTALS
typedef long long total_t;
#else
typedef int total_t;
#endif

__global__ void total_size(const int *sizes, total_t *result) {
    __shared__ total_t total;
    if (threadIdx.x == 0)
        total = 0;
    __syncthreads();
    total += sizes[threadIdx.x];
    __syncthreads();
    if (threadIdx.x == 0)
        *result = total;
}

int main() {
    int *sizes;
    cudaMalloc(&sizes, 64 * sizeof(int));
    std::vector<int> h_sizes(64);
    for (int i = 0; i < 64; ++i)
        h_sizes[i] = 100 + i;
    cudaMemcpy(sizes, h_sizes.data(), h_sizes.size() * sizeof(int), cudaMemcpyHostToDevice);
    total_t *result;
    cudaMalloc(&result, 1 * sizeof(total_t));
    cudaMemset(result, 0, 1 * sizeof(total_t));
    total_size<<<1, 64>>>(sizes, result);
    return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
