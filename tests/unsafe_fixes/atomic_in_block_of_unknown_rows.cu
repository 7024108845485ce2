// With no launch in sight, the block may have several rows that read the same elements.
__global__ void k(const unsigned* x, int* out) {
  __shared__ int bins[16];
  if (threadIdx.x < 16) bins[threadIdx.x] = 0;
  __syncthreads();
  bins[x[threadIdx.x] % 16]++;
  __syncthreads();
  if (threadIdx.x < 16) out[threadIdx.x] = bins[threadIdx.x];
}
