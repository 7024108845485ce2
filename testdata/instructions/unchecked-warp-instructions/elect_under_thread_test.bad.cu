// One elected lane of the first warp fetches a scale for the block.
// args: -- -arch=sm_90a
__device__ bool elect() {
    unsigned chosen;
    asm volatile("{ .reg .pred p; elect.sync _|p, 0xffffffff; selp.u32 %0, 1, 0, p; }" : "=r"(chosen)); // expect: warp-mask
    return chosen;
}
__global__ void rescale(const float *in, float *out) {
    __shared__ float scale;
    if (threadIdx.x == 0 && elect()) scale = in[0]; // expect: warp-mask
    __syncthreads();
    out[threadIdx.x] = scale * in[threadIdx.x];
}
int main() {
    float *x;
    cudaMalloc(&x, 2048);
    rescale<<<1, 128>>>(x, x + 256);
    return cudaDeviceSynchronize();
}
