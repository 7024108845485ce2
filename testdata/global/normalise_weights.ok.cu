// args: --enable=global-race
// Scales particle weights so that they sum to one.
#include <cuda_runtime.h>

__global__ void add_up(const float *weights, float *total) {
    atomicAdd(total, weights[blockIdx.x * blockDim.x + threadIdx.x] + 1);
}

__global__ void normalise(float *weights, const float *total) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    weights[i] = (weights[i] + 1) / *total;
}

int main() {
    float *weights;
    cudaMalloc(&weights, 2048 * sizeof(float));
    cudaMemset(weights, 0, 2048 * sizeof(float));
    float *total;
    cudaMalloc(&total, 1 * sizeof(float));
    cudaMemset(total, 0, 1 * sizeof(float));
    add_up<<<8, 256>>>(weights, total);
    normalise<<<8, 256>>>(weights, total);
    return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
