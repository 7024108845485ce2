// A common value goes into each thread's own term.
__global__ void k(const int* x, int* scratch, int* out, int n) {
  __shared__ int total;
  const int t = threadIdx.x + blockDim.x * threadIdx.y;
  if (t == 0) total = 0;
  __syncthreads();
  const int deviation = x[t] - n;
  total = total + deviation * deviation;
  __syncthreads();
  if (t == 0) *out = total;
}
void run(int* x, int* scratch, int* out, int n) { k<<<1, dim3(32, 4)>>>(x, scratch, out, n); }
