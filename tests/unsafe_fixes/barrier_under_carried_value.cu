// The number of rounds is a constant in either arm, and the arm depends on the thread.
__global__ void k(float* d, int* flags, int n) {
  __shared__ float s[128];
  const int t = threadIdx.x;
  int rounds = 1;
  if (t >= n) rounds = 0;
  for (int round = 0; round < rounds; ++round) {
    s[t] = d[t];
    d[t] = s[127 - t];
  }
}
void run(float* d, int* flags) { k<<<2, 128>>>(d, flags, 128); }
