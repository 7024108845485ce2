// Every thread has the sum of the table, which is to count once.
__global__ void k(const int* x, int* out, int n) {
  __shared__ int total;
  const int t = threadIdx.x;
  if (t == 0) total = 0;
  __syncthreads();
  int sum = 0;
  for (int i = 0; i < 8; ++i) sum += x[128 + i];
  total += sum + x[t];
  __syncthreads();
  if (t == 0) *out = total;
}
void run(int* x, int* out, int n) { k<<<1, 128>>>(x, out, n); }
