// With a smaller n, the threads take different cases.
__global__ void k(float* d, int* flags, int n) {
  __shared__ float s[128];
  const int t = threadIdx.x;
  switch (t / n) {
    case 0:
      s[t] = d[t];
      d[t] = s[127 - t];
      break;
    default: d[t] = 0;
  }
}
void run(float* d, int* flags) { k<<<2, 128>>>(d, flags, 128); }
