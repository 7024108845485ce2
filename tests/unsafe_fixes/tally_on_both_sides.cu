// Counts residues on the device, with a routine that the host uses too.
#include <cuda_runtime.h>
#include <vector>

__host__ __device__ void tally(int *bins, int value) {
    auto bump = [&](int bin) { bins[bin] += 1; };
    bump(value & 7);
}

__global__ void count_residues(const int *values, int *counts) {
    __shared__ int bins[8];
    if (threadIdx.x < 8)
        bins[threadIdx.x] = 0;
    __syncthreads();
    tally(bins, values[threadIdx.x]);
    __syncthreads();
    if (threadIdx.x < 8)
        counts[threadIdx.x] = bins[threadIdx.x];
}

int main() {
    int *values;
    cudaMalloc(&values, 128 * sizeof(int));
    std::vector<int> h_values(128);
    for (int i = 0; i < 128; ++i)
        h_values[i] = i * 5;
    cudaMemcpy(values, h_values.data(), h_values.size() * sizeof(int), cudaMemcpyHostToDevice);
    int *counts;
    cudaMalloc(&counts, 8 * sizeof(int));
    cudaMemset(counts, 0, 8 * sizeof(int));
    int reference[8] = {};
    for (int value : h_values)
        tally(reference, value);
    count_residues<<<1, 128>>>(values, counts);
    return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
