template <bool Tail> __global__ void k(float* d, int n) {
  __shared__ float s[128];
  int t = threadIdx.x;
  s[t] = 0;
  __syncthreads();
  if (!Tail || t < n) {
    s[t] = d[t];
    d[t] = s[t ^ 64];
  }
  __syncthreads();
  d[128 + t] = s[0];
}
void run(float* a, int n) {
  k<false><<<1, 128>>>(a, 128);
#ifdef RAGGED
  k<true><<<1, 128>>>(a + 256, 100);
#endif
}
