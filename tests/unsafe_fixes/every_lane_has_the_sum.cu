// Every lane holds the warp's sum; `if (lane == 0)` is missing.
__global__ void k(const int* in, int* out) {
  __shared__ int part[4];
  const int w = threadIdx.x / 32;
  if (threadIdx.x < 4) part[threadIdx.x] = 0;
  __syncthreads();
  part[w] += __reduce_add_sync(~0u, in[threadIdx.x]);
  __syncthreads();
  if (threadIdx.x < 4) out[threadIdx.x] = part[threadIdx.x];
}
void run(int* a, int* b) { k<<<1, 128>>>(a, b); }
