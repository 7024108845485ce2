// Mirrors each block's values, and overlaps other work with the cluster's barrier.
// args: -- -arch=sm_90
#include <cuda_runtime.h>
#include <vector>

__global__ void __cluster_dims__(2, 1, 1) cluster_mirror(float *values) {
    __shared__ float staged[128];
    const int i = blockIdx.x * 128 + threadIdx.x;
    const float mine = values[i];
    staged[threadIdx.x] = mine;
    __cluster_barrier_arrive();
    const float weight = expf(-mine);
    __cluster_barrier_wait();
    values[i] = weight * staged[127 - threadIdx.x];
}

int main() {
    float *values;
    cudaMalloc(&values, 256 * sizeof(float));
    std::vector<float> h_values(256);
    for (int i = 0; i < 256; ++i)
        h_values[i] = 0.01f * i;
    cudaMemcpy(values, h_values.data(), h_values.size() * sizeof(float), cudaMemcpyHostToDevice);
    cluster_mirror<<<2, 128>>>(values);
    return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
