// Bias must be added once per column, but every row adds it.
__global__ void k(float* d, const float* bias) {
  __shared__ float col[32];
  if (threadIdx.y == 0) col[threadIdx.x] = d[threadIdx.x];
  __syncthreads();
  col[threadIdx.x] += bias[threadIdx.x];
  __syncthreads();
  d[threadIdx.y * 32 + threadIdx.x] = col[threadIdx.x];
}
void run(float* a, float* b) { k<<<1, dim3(32, 8)>>>(a, b); }
