// A function of another file may end the threads that have no work.
__device__ void leaveIfIdle(int n);
__global__ void k(float* d, int* flags, int n) {
  __shared__ float s[128];
  const int t = threadIdx.x;
  leaveIfIdle(n);
  s[t] = d[t];
  d[t] = s[127 - t];
}
void run(float* d, int* flags) { k<<<2, 128>>>(d, flags, 128); }
