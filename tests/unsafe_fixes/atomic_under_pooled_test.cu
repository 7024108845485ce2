// One vote makes all lanes count.
__global__ void k(const int* x, int* out, int n) {
  __shared__ int total;
  const int t = threadIdx.x;
  if (t == 0) total = 0;
  __syncthreads();
  if (__any_sync(~0u, x[t] != 7)) ++total;
  __syncthreads();
  if (t == 0) *out = total;
}
void run(int* x, int* out, int n) { k<<<1, 128>>>(x, out, n); }
