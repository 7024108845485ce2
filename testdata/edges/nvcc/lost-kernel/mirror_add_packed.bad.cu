// Adds each pair of floats to its mirror image, with packed arithmetic where the GPU has it.
// args: -- -arch=sm_100
#include <cuda_runtime.h>

__global__ void add_mirrored(float2 *data) {
    __shared__ float2 staged[128];
    const float2 own = data[threadIdx.x];
    staged[threadIdx.x] = own; // expect: shared-race
    const float2 other = staged[127 - threadIdx.x]; // expect: shared-race
#if __CUDA_ARCH__ >= 1000
    data[threadIdx.x] = __fadd2_rn(own, other);
#else
    data[threadIdx.x] = make_float2(own.x + other.x, own.y + other.y);
#endif
}

int main() {
    static float2 h_data[128];
    for (int i = 0; i < 128; ++i)
        h_data[i] = make_float2(0.5f * i, 1.0f);
    float2 *data;
    cudaMalloc(&data, sizeof(h_data));
    cudaMemcpy(data, h_data, sizeof(h_data), cudaMemcpyHostToDevice);
    add_mirrored<<<1, 128>>>(data);
    return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
