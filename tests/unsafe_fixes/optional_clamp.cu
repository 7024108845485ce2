// Reverses a row of counts, and clamps them unless the build turns that off.
#include <cuda_runtime.h>
#include <vector>

__global__ void reverse_counts(int *counts) {
    __shared__ int staged[128];
    staged[threadIdx.x] = counts[threadIdx.x];
#if !defined(NO_CLAMP)
    const int count = min(staged[127 - threadIdx.x], 100);
#else
    const int count = staged[127 - threadIdx.x];
#endif
    counts[threadIdx.x] = count;
}

int main() {
    int *counts;
    cudaMalloc(&counts, 128 * sizeof(int));
    std::vector<int> h_counts(128);
    for (int i = 0; i < 128; ++i)
        h_counts[i] = i;
    cudaMemcpy(counts, h_counts.data(), h_counts.size() * sizeof(int), cudaMemcpyHostToDevice);
    reverse_counts<<<1, 128>>>(counts);
    return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
