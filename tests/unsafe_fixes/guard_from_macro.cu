#ifdef CHECK_BOUNDS
#define IN_RANGE(i, n) ((i) < (n))
#else
#define IN_RANGE(i, n) true
#endif
__global__ void k(float* d, int n) {
  __shared__ float s[128];
  int t = threadIdx.x;
  s[t] = 0;
  __syncthreads();
  if (IN_RANGE(t, n)) {
    s[t] = d[t];
    d[t] = s[127 - t];
  }
  __syncthreads();
  d[128 + t] = s[0];
}
void run(float* a, int n) { k<<<1, 128>>>(a, n); }
