// A launch may give the same buffer for the flag that is read and for the one that is set.
__global__ void k(float* d, int* flags, int n) {
  __shared__ float s[128];
  const int t = threadIdx.x;
  if (flags[0] == 0) {
    s[t] = d[t];
    if (s[127 - t] > 1) reinterpret_cast<int*>(d)[n] = 1;
  }
}
void run(float* d, int* flags) { k<<<2, 128>>>(d, flags, 128); }
