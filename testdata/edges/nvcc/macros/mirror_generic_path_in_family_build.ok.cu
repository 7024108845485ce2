// Mirrors 256 values, with a path of its own for sm_100a.
// args: -- -arch=sm_100f
#include <cuda_runtime.h>

__global__ void mirror(float *data) {
    __shared__ float staged[256];
#ifdef __CUDA_ARCH_FEAT_SM100_ALL
    staged[threadIdx.x] = __ldcs(data + threadIdx.x);
    __syncthreads();
#else
    staged[threadIdx.x] = data[threadIdx.x];
    __syncthreads();
#endif
    data[threadIdx.x] = staged[255 - threadIdx.x];
}

int main() {
    constexpr int threads = 256;
    static float h_data[threads];
    for (int i = 0; i < threads; ++i)
        h_data[i] = 0.5f * i;
    float *data;
    cudaMalloc(&data, sizeof(h_data));
    cudaMemcpy(data, h_data, sizeof(h_data), cudaMemcpyHostToDevice);
    mirror<<<1, threads>>>(data);
    return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
