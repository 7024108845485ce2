// Reverses 64 KiB, with the opt-in of the driver API.
// args: -- -arch=sm_90 -lcuda
#include <cuda.h>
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
    cudaFunction_t function;
    if (cudaGetFuncBySymbol(&function, (const void *)reverse) != cudaSuccess)
        return 1;
    if (cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, kBytes) != CUDA_SUCCESS)
        return 1;
    reverse<<<1, 1024, kBytes>>>(data);
    return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
