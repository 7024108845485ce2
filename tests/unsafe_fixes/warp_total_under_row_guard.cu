// Each warp sums one row and adds the result to the block's total.
// Wrong edit: atomicAdd(&total, sum). All 32 lanes hold the warp's sum, so the total comes out 32 times too large.
__device__ float warp_sum(float v) {
    for (int d = 16; d > 0; d >>= 1) v += __shfl_xor_sync(0xffffffff, v, d);
    return v;
}

__global__ void row_totals(const float *x, float *out, int rows) {
    __shared__ float total;
    if (threadIdx.x == 0) total = 0;
    __syncthreads();
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
    if (row < rows) {
        float sum = warp_sum(x[row * 32 + threadIdx.x % 32]);
        total += sum;
    }
    __syncthreads();
    if (threadIdx.x == 0) out[blockIdx.x] = total;
}
void launch(const float *x, float *out) { row_totals<<<8, 256>>>(x, out, 64); }
