// Another block may raise the flag between two warps' looks at it, volatile or not.
__global__ void k(float* d, int* flags, int n) {
  __shared__ float s[128];
  const int t = threadIdx.x;
  if (flags[0] == 0) {
    s[t] = d[t];
    if (s[127 - t] > 1) flags[0] = 1;
  }
}
void run(float* d, int* flags) { k<<<2, 128>>>(d, flags, 128); }
