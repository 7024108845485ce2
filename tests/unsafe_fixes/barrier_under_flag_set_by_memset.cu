// Another block may clear the flag between two warps' looks at it.
__global__ void k(float* d, int* flags, int n) {
  __shared__ float s[128];
  const int t = threadIdx.x;
  if (*flags != 0) {
    s[t] = d[t];
    d[t] = s[127 - t];
  }
  if (t == 0) memset(flags, 0, n);
}
void run(float* d, int* flags) { k<<<2, 128>>>(d, flags, 128); }
