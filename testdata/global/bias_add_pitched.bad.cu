// args: --enable=global-race
// Adds a bias to each row of a padded matrix.
#include <cuda_runtime.h>

__global__ void add_bias(const float *in, const float *bias, float *out, int cols, int padded_cols) {
    for (int c = threadIdx.x; c < padded_cols; c += blockDim.x) {
        float value = c < cols ? in[blockIdx.x * cols + c] + bias[c] : 0.0f;
        out[blockIdx.x * cols + c] = value; // expect: global-race
    }
}

int main() {
    float *in;
    cudaMalloc(&in, 1600 * sizeof(float));
    cudaMemset(in, 0, 1600 * sizeof(float));
    float *bias;
    cudaMalloc(&bias, 100 * sizeof(float));
    cudaMemset(bias, 0, 100 * sizeof(float));
    float *out;
    cudaMalloc(&out, 2048 * sizeof(float));
    cudaMemset(out, 0, 2048 * sizeof(float));
    add_bias<<<16, 64>>>(in, bias, out, 100, 128);
    return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
