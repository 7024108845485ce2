// Each thread's sum starts from the bias, which is to count once.
__global__ void k(const int* x, int* scratch, int* out, int n) {
  __shared__ int total;
  const int t = threadIdx.x + blockDim.x * threadIdx.y;
  if (t == 0) total = 0;
  __syncthreads();
  int sum = n;
  for (int i = t; i < 1024; i += 128) sum += x[i];
  total += sum;
  __syncthreads();
  if (t == 0) *out = total;
}
void run(int* x, int* scratch, int* out, int n) { k<<<1, 128>>>(x, scratch, out, n); }
