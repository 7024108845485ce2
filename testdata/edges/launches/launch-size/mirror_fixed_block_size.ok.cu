// Mirrors 128 values in each block; the kernel's declaration fixes the block size.
// args: -- -arch=sm_90
#include <cuda_runtime.h>

__global__ void __block_size__((128, 1, 1)) mirror(int *data) {
    __shared__ int staged[128];
    int *mine = data + blockIdx.x * 128;
    staged[threadIdx.x] = mine[threadIdx.x];
    __syncthreads();
    mine[threadIdx.x] = staged[127 - threadIdx.x];
}

int main() {
    constexpr int blocks = 2;
    constexpr int count = blocks * 128;

    static int h_data[count];
    for (int i = 0; i < count; ++i)
        h_data[i] = i;
    int *data;
    cudaMalloc(&data, sizeof(h_data));
    cudaMemcpy(data, h_data, sizeof(h_data), cudaMemcpyHostToDevice);
    // With __block_size__, the launch's second argument must be 1.
    mirror<<<blocks, 1>>>(data);
    return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
