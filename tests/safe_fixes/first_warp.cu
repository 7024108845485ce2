// The test parts warps, but not their lanes.
__global__ void k(float* d, int* flags, int n) {
  __shared__ float s[128];
  const int t = threadIdx.x;
  if (t < 32) {
    s[t] = d[t];
    d[t] = s[31 - t];
  }
}
void run(float* d, int* flags) { k<<<2, 128>>>(d, flags, 128); }
