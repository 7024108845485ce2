// With a larger n, some threads make one more round.
__global__ void k(float* d, int* flags, int n) {
  __shared__ float s[128];
  const int t = threadIdx.x;
  int i = t;
  do {
    s[t] = d[t];
    d[t] = s[127 - t];
    i += 128;
  } while (i < n);
}
void run(float* d, int* flags) { k<<<2, 128>>>(d, flags, 128); }
