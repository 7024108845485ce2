// args: --enable=global-race
// Counts the samples above a limit.
#include <cuda_runtime.h>

__global__ void count_above(const float *samples, float limit, int *count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i == 0)
        *count = 0; // expect: global-race
    __syncthreads();
    if (samples[i] >= limit)
        atomicAdd(count, 1); // expect: global-race
}

int main() {
    float *samples;
    cudaMalloc(&samples, 4096 * sizeof(float));
    cudaMemset(samples, 0, 4096 * sizeof(float));
    int *count;
    cudaMalloc(&count, 1 * sizeof(int));
    cudaMemset(count, 0, 1 * sizeof(int));
    count_above<<<16, 256>>>(samples, 0.0f, count);
    return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
