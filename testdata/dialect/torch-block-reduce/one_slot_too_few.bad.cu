// A block of eight warps reduces through four slots.
#include <ATen/native/cuda/block_reduce.cuh>

__global__ void total(float *data) {
    __shared__ float partial[4];
    data[threadIdx.x] = at::native::cuda_utils::BlockReduceSum(data[threadIdx.x], partial); // expect: shared-out-of-bounds
}

void run(float *data) { total<<<1, 256>>>(data); }
