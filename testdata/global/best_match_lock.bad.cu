// args: --enable=global-race
// Keeps the best score and its block under a lock.
#include <cuda_runtime.h>

struct Best {
    int lock;
    volatile float score;
    volatile int block;
};

__global__ void record(const float *scores, Best *best) {
    if (threadIdx.x != 0)
        return;
    while (atomicCAS(&best->lock, 0, 1) != 0) {
    }
    __threadfence();
    if (scores[blockIdx.x] >= best->score) { // expect: global-race
        best->score = scores[blockIdx.x]; // expect: global-race
        best->block = blockIdx.x; // expect: global-race
    }
    atomicExch(&best->lock, 0);
}

int main() {
    float *scores;
    cudaMalloc(&scores, 8 * sizeof(float));
    cudaMemset(scores, 0, 8 * sizeof(float));
    Best *best;
    cudaMalloc(&best, 1 * sizeof(Best));
    cudaMemset(best, 0, 1 * sizeof(Best));
    record<<<8, 32>>>(scores, best);
    return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
