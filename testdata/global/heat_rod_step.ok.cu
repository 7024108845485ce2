// args: --enable=global-race
// Advances the temperature of a rod by one step.
#include <cuda_runtime.h>

__global__ void diffuse(const float *now, float *next, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    bool inside = i > 0 && i < n - 1;
    float value = 0;
    if (inside)
        value = now[i] + 0.2f * (now[i - 1] - 2 * now[i] + now[i + 1]);
    __syncthreads();
    if (inside)
        next[i] = value;
}

int main() {
    float *rod;
    cudaMalloc(&rod, 4096 * sizeof(float));
    cudaMemset(rod, 0, 4096 * sizeof(float));
    float *spare;
    cudaMalloc(&spare, 4096 * sizeof(float));
    cudaMemset(spare, 0, 4096 * sizeof(float));
    diffuse<<<16, 256>>>(rod, spare, 4096);
    return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
