// The second instantiation has no race, and a guard that only its launch makes true for all.
template <bool Tail> __global__ void k(float* d, int n) {
  __shared__ float s[128];
  const int t = threadIdx.x;
  if (!Tail || t < n) {
    s[t] = d[t];
    d[t] = s[Tail ? t : 127 - t];
  }
}
void run(float* d) {
  k<false><<<1, 128>>>(d, 128);
  k<true><<<1, 128>>>(d, 128);
}
