// args: --enable=global-race
// Ranks each score within its row, keeping the keys in a global workspace.
#include <cuda_runtime.h>

__global__ void rank_rows(const float *scores, float *workspace, int *ranks, int width) {
    float *keys = workspace + blockIdx.x * width;
    for (int c = threadIdx.x; c < width; c += blockDim.x)
        keys[c] = fabsf(scores[blockIdx.x * width + c]); // expect: global-race
    for (int c = threadIdx.x; c < width; c += blockDim.x) {
        int rank = 0;
        for (int k = 0; k < width; ++k)
            rank += keys[k] < keys[c]; // expect: global-race
        ranks[blockIdx.x * width + c] = rank;
    }
}

int main() {
    float *scores;
    cudaMalloc(&scores, 2400 * sizeof(float));
    cudaMemset(scores, 0, 2400 * sizeof(float));
    float *workspace;
    cudaMalloc(&workspace, 2400 * sizeof(float));
    cudaMemset(workspace, 0, 2400 * sizeof(float));
    int *ranks;
    cudaMalloc(&ranks, 2400 * sizeof(int));
    cudaMemset(ranks, 0, 2400 * sizeof(int));
    rank_rows<<<8, 128>>>(scores, workspace, ranks, 300);
    return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
