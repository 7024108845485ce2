// A thread that holds the lock would wait for those that want it.
__global__ void k(float* d, int* flags, int n) {
  __shared__ float s[128];
  const int t = threadIdx.x;
  if (t % 32 == 0 && n == 0) {
    while (atomicCAS(flags, 0, 1) != 0) {
    }
  }
  s[t] = d[t];
  d[t] = s[127 - t];
  if (t % 32 == 0) atomicExch(flags, 0);
}
void run(float* d, int* flags) { k<<<2, 128>>>(d, flags, 128); }
