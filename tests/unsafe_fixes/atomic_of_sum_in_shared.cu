// The pair's sum has gone through shared memory.
__global__ void k(const int* x, int* scratch, int* out, int n) {
  __shared__ int total;
  const int t = threadIdx.x + blockDim.x * threadIdx.y;
  if (t == 0) total = 0;
  __syncthreads();
  __shared__ int mine[128];
  mine[t] = x[t];
  __syncthreads();
  total += x[t] + mine[t ^ 1];
  __syncthreads();
  if (t == 0) *out = total;
}
void run(int* x, int* scratch, int* out, int n) { k<<<1, 128>>>(x, scratch, out, n); }
