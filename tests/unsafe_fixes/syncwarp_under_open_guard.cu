// With a larger n, more warps take part.
__global__ void k(float* d, int* flags, int n) {
  __shared__ float s[128];
  const int t = threadIdx.x;
  s[t] = 0;
  __syncthreads();
  if (t < n / 4) s[t] = d[t];
  if (t < 32) d[t] = s[t ^ 1] + s[t + 32];
}
void run(float* d, int* flags) { k<<<2, 128>>>(d, flags, 128); }
