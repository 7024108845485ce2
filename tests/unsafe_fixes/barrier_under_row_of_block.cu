// With a smaller n, only some rows enter.
__global__ void k(float* d, int* flags, int n) {
  __shared__ float s[128];
  const int t = threadIdx.x;
  if (threadIdx.y < n) {
    const int rank = threadIdx.y * 32 + t;
    s[rank] = d[rank];
    d[rank] = s[127 - rank];
  }
}
void run(float* d, int* flags) { k<<<2, dim3(32, 4)>>>(d, flags, 4); }
