// Flips chunks of an array, with larger chunks for a large array.
#include <cstdlib>
#include <cuda_runtime.h>
#include <vector>

__global__ void flip(float *values) {
    extern __shared__ float chunk[];
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    chunk[threadIdx.x] = values[i];
    values[i] = chunk[blockDim.x - 1 - threadIdx.x];
}

int main(int argc, char **argv) {
    const int count = argc > 1 ? atoi(argv[1]) : 1 << 20;
    float *values;
    cudaMalloc(&values, count * sizeof(float));
    std::vector<float> h_values(count);
    for (int i = 0; i < count; ++i)
        h_values[i] = i % 100;
    cudaMemcpy(values, h_values.data(), h_values.size() * sizeof(float), cudaMemcpyHostToDevice);
    const int threads = count > 100000 ? 256 : 32;
    const size_t bytes = threads * sizeof(float);
    flip<<<count / threads, threads, bytes>>>(values);
    return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
