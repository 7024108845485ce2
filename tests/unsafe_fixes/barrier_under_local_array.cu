// The limit comes from the thread, through an array.
__global__ void k(float* d, int* flags, int n) {
  __shared__ float s[128];
  const int t = threadIdx.x;
  int limits[4] = {t, t, t, t};
  if (limits[flags[0] & 3] < n) {
    s[t] = d[t];
    d[t] = s[127 - t];
  }
}
void run(float* d, int* flags) { k<<<2, 128>>>(d, flags, 128); }
