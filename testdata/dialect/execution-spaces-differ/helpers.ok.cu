// nvcc takes a function's execution space from any of its declarations, and a pair in braces for a half2.
#include <cuda_fp16.h>

struct Block {
    __device__ void meet();
};
void Block::meet() { __syncthreads(); }

__device__ int opposite(int i);
__host__ __device__ int opposite(int i) { return 63 - i; }

__global__ void mirror(__half2 *data, float fill) {
    __shared__ __half2 tile[64];
    tile[threadIdx.x] = {fill, fill};
    Block().meet();
    data[threadIdx.x] = tile[opposite(threadIdx.x)];
}

void run(__half2 *data) { mirror<<<1, 64>>>(data, 1); }
