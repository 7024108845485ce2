// args: --enable=global-race
// Scales particle weights so that they sum to one.
#include <cuda_runtime.h>

__global__ void normalise(float *weights, float *total) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    atomicAdd(total, weights[i] + 1); // expect: global-race
    __syncthreads();
    weights[i] = (weights[i] + 1) / *total; // expect: global-race
}

int main() {
    float *weights;
    cudaMalloc(&weights, 2048 * sizeof(float));
    cudaMemset(weights, 0, 2048 * sizeof(float));
    float *total;
    cudaMalloc(&total, 1 * sizeof(float));
    cudaMemset(total, 0, 1 * sizeof(float));
    normalise<<<8, 256>>>(weights, total);
    return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
