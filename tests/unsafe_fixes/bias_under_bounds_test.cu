// Sums a block's values and adds a bias once.
// Wrong edit: atomicAdd(&total, bias). The bounds test is no guard for one thread, so the bias is added up to 128 times.
__global__ void biased(const float *x, float *out, float bias, int n) {
    __shared__ float total;
    int i = blockIdx.x * 128 + threadIdx.x;
    if (threadIdx.x == 0) total = 0;
    __syncthreads();
    if (i < n) atomicAdd(&total, x[i]);
    __syncthreads();
    if (i < n) total += bias;
    __syncthreads();
    if (threadIdx.x == 0) out[blockIdx.x] = total;
}
void launch(const float *x, float *out, int n) { biased<<<(n + 127) / 128, 128>>>(x, out, 1.f, n); }
