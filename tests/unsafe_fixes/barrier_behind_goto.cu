// With a smaller n, some threads jump past the place before the label.
__global__ void k(float* d, int* flags, int n) {
  __shared__ float s[128];
  const int t = threadIdx.x;
  s[t] = d[t];
  if (t >= n) goto read;
  d[128 + t] = 0;
read:
  d[t] = s[127 - t];
}
void run(float* d, int* flags) { k<<<2, 128>>>(d, flags, 128); }
