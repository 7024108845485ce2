// With a smaller n, some threads make the second call alone.
__global__ void k(float* d, int* flags, int n) {
  __shared__ float s[128];
  const int t = threadIdx.x;
  const auto swap = [&] {
    s[t] = d[t];
    d[t] = s[127 - t];
  };
  swap();
  __syncthreads();
  if (t >= n) swap();
}
void run(float* d, int* flags) { k<<<2, 128>>>(d, flags, 128); }
