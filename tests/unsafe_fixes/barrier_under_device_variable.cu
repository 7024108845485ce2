// Another block may raise the flag between two warps' looks at it.
__device__ bool done;
__global__ void k(float* d, int* flags, int n) {
  __shared__ float s[128];
  const int t = threadIdx.x;
  if (!done) {
    s[t] = d[t];
    d[t] = s[127 - t];
  }
  if (t == 0) done = true;
}
void run(float* d, int* flags) { k<<<2, 128>>>(d, flags, 128); }
