// Another block may raise the flag between two warps' looks at it.
__global__ void k(float* d, int* flags, int n) {
  __shared__ float s[128];
  const int t = threadIdx.x;
  if (__ldg(flags) == 0) {
    s[t] = d[t];
    d[t] = s[127 - t];
  }
  asm volatile("red.global.add.s32 [%0], 1;" ::"l"(flags) : "memory");
}
void run(float* d, int* flags) { k<<<2, 128>>>(d, flags, 128); }
