// args: --enable=global-race
// Applies an activation, with the input buffer as the output.
#include <cuda_runtime.h>

__global__ void relu(const float *in, float *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = fmaxf(in[i], 0.0f);
}

int main() {
    float *x;
    cudaMalloc(&x, 1000 * sizeof(float));
    cudaMemset(x, 0, 1000 * sizeof(float));
    relu<<<4, 256>>>(x, x, 1000);
    return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
