// args: --enable=global-race
// Lists the positions of the non-zero values.
#include <cuda_runtime.h>

__global__ void compact(const int *x, int *positions, int *count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (x[i] != 0)
        positions[atomicAdd(count, 1)] = i;
}

int main() {
    int *x;
    cudaMalloc(&x, 1024 * sizeof(int));
    cudaMemset(x, 0, 1024 * sizeof(int));
    int *positions;
    cudaMalloc(&positions, 1024 * sizeof(int));
    cudaMemset(positions, 0, 1024 * sizeof(int));
    int *count;
    cudaMalloc(&count, 1 * sizeof(int));
    cudaMemset(count, 0, 1 * sizeof(int));
    compact<<<4, 256>>>(x, positions, count);
    return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
