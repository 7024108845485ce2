// After the shuffles every lane holds the warp's sum. The `if (lane == 0)` is missing.
__global__ void k(const int* in, int* out) {
  __shared__ int total;
  if (threadIdx.x == 0) total = 0;
  __syncthreads();
  int v = in[threadIdx.x];
  for (int o = 16; o; o >>= 1) v += __shfl_xor_sync(~0u, v, o);
  total += v;
  __syncthreads();
  out[0] = total;
}
void run(int* a, int* b) { k<<<1, 32>>>(a, b); }
