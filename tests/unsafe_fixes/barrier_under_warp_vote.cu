// Each warp votes by itself.
__global__ void k(float* d, int* flags, int n) {
  __shared__ float s[128];
  const int t = threadIdx.x;
  if (__any_sync(~0u, t < n)) {
    s[t] = d[t];
    d[t] = s[127 - t];
  }
}
void run(float* d, int* flags) { k<<<2, 128>>>(d, flags, 128); }
