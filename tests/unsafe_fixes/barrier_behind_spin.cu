// With n = 0, thread 0 waits for a flag that thread 127 sets behind the barrier.
__global__ void k(float* d, int* flags, int n) {
  __shared__ float s[128];
  const int t = threadIdx.x;
  s[t] = d[t];
  if (t == 0 && n == 0) {
    while (*reinterpret_cast<volatile int*>(flags + blockIdx.x) == 0) {
    }
  }
  d[t] = s[127 - t];
  if (t == 127) atomicExch(flags + blockIdx.x, 1);
}
void run(float* d, int* flags) { k<<<2, 128>>>(d, flags, 128); }
