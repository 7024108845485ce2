// args: --enable=global-race
// Adds each token's gradient to the row of its embedding.
#include <cuda_runtime.h>

__global__ void accumulate(const int *tokens, const float *gradient, float *table, int width) {
    float *row = table + tokens[blockIdx.x] * width;
    for (int c = threadIdx.x; c < width; c += blockDim.x)
        row[c] += gradient[blockIdx.x * width + c]; // expect: global-race
}

int main() {
    int *tokens;
    cudaMalloc(&tokens, 32 * sizeof(int));
    cudaMemset(tokens, 0, 32 * sizeof(int));
    float *gradient;
    cudaMalloc(&gradient, 8192 * sizeof(float));
    cudaMemset(gradient, 0, 8192 * sizeof(float));
    float *table;
    cudaMalloc(&table, 25600 * sizeof(float));
    cudaMemset(table, 0, 25600 * sizeof(float));
    accumulate<<<32, 128>>>(tokens, gradient, table, 256);
    return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
