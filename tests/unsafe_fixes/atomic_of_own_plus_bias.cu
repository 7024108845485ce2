// The bias is to count once.
__global__ void k(const int* x, int* out, int n) {
  __shared__ int total;
  const int t = threadIdx.x;
  if (t == 0) total = 0;
  __syncthreads();
  int value = n;
  value += x[t];
  total += value;
  __syncthreads();
  if (t == 0) *out = total;
}
void run(int* x, int* out, int n) { k<<<1, 128>>>(x, out, n); }
