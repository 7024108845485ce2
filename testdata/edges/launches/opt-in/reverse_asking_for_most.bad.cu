// Reverses 64 KiB, after asking for as much shared memory as the GPU has.
// args: -- -arch=sm_90
#include <cuda_runtime.h>

constexpr int kCount = 16384;
constexpr int kBytes = kCount * sizeof(float);

__global__ void reverse(float *data) {
    extern __shared__ float tile[];
    for (int i = threadIdx.x; i < kCount; i += blockDim.x)
        tile[i] = data[i];
    __syncthreads();
    for (int i = threadIdx.x; i < kCount; i += blockDim.x)
        data[i] = tile[kCount - 1 - i];
}

int main() {
    static float h_data[kCount];
    for (int i = 0; i < kCount; ++i)
        h_data[i] = 0.5f * i;
    float *data;
    cudaMalloc(&data, sizeof(h_data));
    cudaMemcpy(data, h_data, sizeof(h_data), cudaMemcpyHostToDevice);
    cudaFuncSetAttribute(reverse, cudaFuncAttributeMaxDynamicSharedMemorySize, 228 * 1024); // expect: shared-limit
    reverse<<<1, 1024, kBytes>>>(data); // expect: shared-limit
    return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
