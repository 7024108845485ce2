// Mirrors 256 values, with a path of its own for sm_90a.
// args: -- -arch=sm_90a
#include <cuda_runtime.h>

__global__ void mirror(float *data) {
    __shared__ float staged[256];
#if defined(__CUDA_ARCH_SPECIFIC__) && __CUDA_ARCH_SPECIFIC__ == 900
    staged[threadIdx.x] = __ldcs(data + threadIdx.x); // expect: shared-race
    __syncwarp();
#else
    staged[threadIdx.x] = data[threadIdx.x];
    __syncthreads();
#endif
    data[threadIdx.x] = staged[255 - threadIdx.x]; // expect: shared-race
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
