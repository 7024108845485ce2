// Mirrors one tile, whose size depends on the architecture.
// args: -- -arch=sm_90
#include <cuda_runtime.h>

constexpr int kLargestTile = 512;
#if __CUDA_ARCH__ >= 800
constexpr int kTile = kLargestTile;
#else
constexpr int kTile = 256;
#endif

__global__ void mirror(float *data) {
    extern __shared__ float staged[];
    for (int i = threadIdx.x; i < kTile; i += blockDim.x)
        staged[i] = data[i]; // expect: launch-shared-size
    __syncthreads();
    for (int i = threadIdx.x; i < kTile; i += blockDim.x)
        data[i] = staged[kTile - 1 - i]; // expect: launch-shared-size
}

int main() {
    static float h_data[kLargestTile];
    for (int i = 0; i < kLargestTile; ++i)
        h_data[i] = 0.5f * i;
    float *data;
    cudaMalloc(&data, sizeof(h_data));
    cudaMemcpy(data, h_data, sizeof(h_data), cudaMemcpyHostToDevice);
    mirror<<<1, 128, kTile * sizeof(float)>>>(data); // expect: launch-shared-size
    return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
