// With a smaller n, some threads skip the rest of a round.
__global__ void k(float* d, int* flags, int n) {
  __shared__ float s[128];
  const int t = threadIdx.x;
  for (int round = 0; round < 4; ++round) {
    __syncthreads();
    if (t >= n) continue;
    s[t] = d[t];
    d[t] = s[127 - t];
  }
}
void run(float* d, int* flags) { k<<<2, 128>>>(d, flags, 128); }
