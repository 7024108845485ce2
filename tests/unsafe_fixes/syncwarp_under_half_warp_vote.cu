// With a smaller n, half of a warp stays out.
__global__ void k(float* d, int* flags, int n) {
  __shared__ float s[128];
  const int t = threadIdx.x;
  if (__ballot_sync(t % 32 < 16 ? 0xffffu : 0xffff0000u, t < n) != 0) {
    s[t] = d[t];
    d[t] = s[t ^ 1];
  }
}
void run(float* d, int* flags) { k<<<2, 128>>>(d, flags, 128); }
