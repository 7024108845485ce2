// With a smaller n, only some warps enter.
__global__ void k(float* d, int* flags, int n) {
  __shared__ float s[128];
  const int t = threadIdx.x;
  unsigned warp;
  asm volatile("mov.u32 %0, %%warpid;" : "=r"(warp));
  if (warp < n) {
    s[t] = d[t];
    d[t] = s[127 - t];
  }
}
void run(float* d, int* flags) { k<<<2, 128>>>(d, flags, 128); }
