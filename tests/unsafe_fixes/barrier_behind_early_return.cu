// Other launches have fewer elements than threads, and those return.
__global__ void k(float* d, int* flags, int n) {
  __shared__ float s[128];
  const int t = threadIdx.x;
  if (t >= n) return;
  s[t] = d[t];
  d[t] = s[127 - t];
}
void run(float* d, int* flags) { k<<<2, 128>>>(d, flags, 128); }
