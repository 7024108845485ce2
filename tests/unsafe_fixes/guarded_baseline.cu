// Subtracts the first sample of each tile from the tile's samples.
#include <cuda_runtime.h>
#include <vector>

__global__ void subtract_baseline(float *samples, int n) {
    __shared__ float tile[128];
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        tile[threadIdx.x] = samples[i];
        samples[i] = tile[threadIdx.x] - tile[0];
    }
    __syncthreads();
}

// Other files call this with any length.
void level(float *samples, int n) { subtract_baseline<<<(n + 127) / 128, 128>>>(samples, n); }

int main() {
    float *samples;
    cudaMalloc(&samples, 1024 * sizeof(float));
    std::vector<float> h_samples(1024);
    for (int i = 0; i < 1024; ++i)
        h_samples[i] = i % 50;
    cudaMemcpy(samples, h_samples.data(), h_samples.size() * sizeof(float), cudaMemcpyHostToDevice);
    level(samples, 1024);
    return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
