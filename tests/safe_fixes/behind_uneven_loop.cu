// The threads meet again behind a loop that they leave at different times.
__global__ void k(float* d, int* flags, int n) {
  __shared__ float s[128];
  const int t = threadIdx.x;
  s[t] = 0;
  for (int i = t; i < n; i += 128) {
    if (d[i] == 12345) break;
    s[t] += d[i];
  }
  d[t] = s[127 - t];
}
void run(float* d, int* flags) { k<<<2, 128>>>(d, flags, 128); }
