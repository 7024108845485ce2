// Each thread's own element picks the bin.
__global__ void k(const unsigned* x, int* out) {
  __shared__ int bins[16];
  if (threadIdx.x < 16) bins[threadIdx.x] = 0;
  __syncthreads();
  bins[x[threadIdx.x] % 16]++;
  __syncthreads();
  if (threadIdx.x < 16) out[threadIdx.x] = bins[threadIdx.x];
}
void run(const unsigned* x, int* out) { k<<<1, 256>>>(x, out); }
