// Mirrors 256 values, and checks them in debug builds.
// args: -- -DNDEBUG -arch=sm_90
#include <cassert>
#include <cuda_runtime.h>

__global__ void mirror(float *data) {
    __shared__ float staged[256];
    staged[threadIdx.x] = data[threadIdx.x];
    __syncthreads();
#ifndef NDEBUG
    assert(!isnan(staged[255 - threadIdx.x]));
#endif
    data[threadIdx.x] = staged[255 - threadIdx.x];
}

int main() {
    static float h_data[256];
    for (int i = 0; i < 256; ++i)
        h_data[i] = 0.5f * i;
    float *data;
    cudaMalloc(&data, sizeof(h_data));
    cudaMemcpy(data, h_data, sizeof(h_data), cudaMemcpyHostToDevice);
    mirror<<<1, 256>>>(data);
    return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
