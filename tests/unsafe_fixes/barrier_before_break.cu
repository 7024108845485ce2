// With a smaller n, some threads leave the loop after its first round.
__global__ void k(float* d, int* flags, int n) {
  __shared__ float s[128];
  const int t = threadIdx.x;
  for (int round = 0; round < 4; ++round) {
    __shared__ float rows[4][128];
    rows[round][t] = d[t];
    d[t] = rows[round][127 - t];
    if (t >= n) break;
  }
}
void run(float* d, int* flags) { k<<<2, 128>>>(d, flags, 128); }
