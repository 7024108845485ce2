// Multiplies two vectors, staged in the halves of one array, and reverses the result.
#include <cuda_runtime.h>
#include <vector>

__global__ void mirrored_products(const float *a, const float *b, float *products) {
    __shared__ float staged[256];
    float *left = staged;
    float *right = staged + 64;
    left[threadIdx.x] = a[threadIdx.x];
    right[threadIdx.x] = b[threadIdx.x];
    __syncthreads();
    products[threadIdx.x] = left[127 - threadIdx.x] * right[127 - threadIdx.x];
}

int main() {
    float *a;
    cudaMalloc(&a, 128 * sizeof(float));
    std::vector<float> h_a(128);
    for (int i = 0; i < 128; ++i)
        h_a[i] = i;
    cudaMemcpy(a, h_a.data(), h_a.size() * sizeof(float), cudaMemcpyHostToDevice);
    float *b;
    cudaMalloc(&b, 128 * sizeof(float));
    std::vector<float> h_b(128);
    for (int i = 0; i < 128; ++i)
        h_b[i] = 0.5f * i;
    cudaMemcpy(b, h_b.data(), h_b.size() * sizeof(float), cudaMemcpyHostToDevice);
    float *products;
    cudaMalloc(&products, 128 * sizeof(float));
    cudaMemset(products, 0, 128 * sizeof(float));
    mirrored_products<<<1, 128>>>(a, b, products);
    return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
