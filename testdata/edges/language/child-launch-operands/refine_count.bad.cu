// Counts the cells that need refining, and starts a child grid for that many.
// args: -- -rdc=true
#include <cuda_runtime.h>
#include <vector>

__global__ void refine(float *errors, int count) {
    if (threadIdx.x < count)
        errors[threadIdx.x] *= 0.25f;
}

__global__ void survey(const float *cells, float *errors) {
    __shared__ int rough;
    if (threadIdx.x == 0)
        rough = 0;
    __syncthreads();
    if (cells[threadIdx.x] > 0.5f)
        atomicAdd(&rough, 1); // expect: shared-race
    if (threadIdx.x == 0)
        refine<<<1, 128>>>(errors, rough); // expect: shared-race
}

int main() {
    float *cells;
    cudaMalloc(&cells, 128 * sizeof(float));
    std::vector<float> h_cells(128);
    for (int i = 0; i < 128; ++i)
        h_cells[i] = (i % 10) / 10.0f;
    cudaMemcpy(cells, h_cells.data(), h_cells.size() * sizeof(float), cudaMemcpyHostToDevice);
    float *errors;
    cudaMalloc(&errors, 128 * sizeof(float));
    std::vector<float> h_errors(128);
    for (int i = 0; i < 128; ++i)
        h_errors[i] = 1.0f;
    cudaMemcpy(errors, h_errors.data(), h_errors.size() * sizeof(float), cudaMemcpyHostToDevice);
    survey<<<1, 128>>>(cells, errors);
    return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
