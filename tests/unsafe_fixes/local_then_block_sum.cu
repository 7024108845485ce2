// Sums four values per thread, then all the threads' sums.
#include <cuda_runtime.h>
#include <vector>

__device__ void add_to(float &total, float value) { total += value; }

__global__ void total_of(const float *values, float *result) {
    __shared__ float total;
    if (threadIdx.x == 0)
        total = 0.0f;
    __syncthreads();
    float mine = 0.0f;
    for (int i = 0; i < 4; ++i)
        add_to(mine, values[4 * threadIdx.x + i]);
    add_to(total, mine);
    __syncthreads();
    if (threadIdx.x == 0)
        *result = total;
}

int main() {
    float *values;
    cudaMalloc(&values, 512 * sizeof(float));
    std::vector<float> h_values(512);
    for (int i = 0; i < 512; ++i)
        h_values[i] = i % 3;
    cudaMemcpy(values, h_values.data(), h_values.size() * sizeof(float), cudaMemcpyHostToDevice);
    float *result;
    cudaMalloc(&result, 1 * sizeof(float));
    cudaMemset(result, 0, 1 * sizeof(float));
    total_of<<<1, 128>>>(values, result);
    return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
