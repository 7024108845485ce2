// args: --enable=global-race
// Raises a flag if any value is not a number.
#include <cuda_runtime.h>

__global__ void find_nan(const float *x, int *found, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        if (isnan(x[i]))
            *found = 1;
}

int main() {
    float *x;
    cudaMalloc(&x, 3000 * sizeof(float));
    cudaMemset(x, 0, 3000 * sizeof(float));
    int *found;
    cudaMalloc(&found, 1 * sizeof(int));
    cudaMemset(found, 0, 1 * sizeof(int));
    find_nan<<<4, 256>>>(x, found, 3000);
    return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
