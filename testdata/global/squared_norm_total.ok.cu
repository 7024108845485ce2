// args: --enable=global-race
// Sums the squares of a vector.
#include <cuda_runtime.h>

__global__ void squared_norm(const float *x, float *total) {
    __shared__ float partial[256];
    float v = x[blockIdx.x * 256 + threadIdx.x];
    partial[threadIdx.x] = v * v;
    __syncthreads();
    for (int half = 128; half > 0; half /= 2) {
        if (threadIdx.x < half)
            partial[threadIdx.x] += partial[threadIdx.x + half];
        __syncthreads();
    }
    if (threadIdx.x == 0)
        atomicAdd(total, partial[0]);
}

int main() {
    float *x;
    cudaMalloc(&x, 8192 * sizeof(float));
    cudaMemset(x, 0, 8192 * sizeof(float));
    float *total;
    cudaMalloc(&total, 1 * sizeof(float));
    cudaMemset(total, 0, 1 * sizeof(float));
    squared_norm<<<32, 256>>>(x, total);
    return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
