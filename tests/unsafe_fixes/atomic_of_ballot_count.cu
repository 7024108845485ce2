// Every lane has the count of the whole warp.
__global__ void k(const int* x, int* scratch, int* out, int n) {
  __shared__ int total;
  const int t = threadIdx.x + blockDim.x * threadIdx.y;
  if (t == 0) total = 0;
  __syncthreads();
  if (x[t] != 7) total += __popc(__activemask());
  __syncthreads();
  if (t == 0) *out = total;
}
void run(int* x, int* scratch, int* out, int n) { k<<<1, 128>>>(x, scratch, out, n); }
