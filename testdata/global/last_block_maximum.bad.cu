// args: --enable=global-race
// Finds the largest value; the block that finishes last combines the blocks' results.
#include <cuda_runtime.h>

__device__ unsigned finished = 0;

__global__ void maximum(const float *x, volatile float *per_block, float *result) {
    __shared__ float best[128];
    __shared__ bool last;
    best[threadIdx.x] = x[blockIdx.x * 128 + threadIdx.x];
    __syncthreads();
    if (threadIdx.x == 0) {
        float m = best[0];
        for (int i = 1; i < 128; ++i)
            m = fmaxf(m, best[i]);
        per_block[blockIdx.x] = m; // expect: global-race
        last = atomicInc(&finished, gridDim.x) == gridDim.x - 1;
    }
    __syncthreads();
    if (last && threadIdx.x == 0) {
        __threadfence();
        float m = per_block[0]; // expect: global-race
        for (int b = 1; b < gridDim.x; ++b)
            m = fmaxf(m, per_block[b]); // expect: global-race
        *result = m;
    }
}

int main() {
    float *x;
    cudaMalloc(&x, 2048 * sizeof(float));
    cudaMemset(x, 0, 2048 * sizeof(float));
    float *per_block;
    cudaMalloc(&per_block, 16 * sizeof(float));
    cudaMemset(per_block, 0, 16 * sizeof(float));
    float *result;
    cudaMalloc(&result, 1 * sizeof(float));
    cudaMemset(result, 0, 1 * sizeof(float));
    maximum<<<16, 128>>>(x, per_block, result);
    return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
