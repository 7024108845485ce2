// With a larger n, the partner is in another warp.
__global__ void k(float* d, int* flags, int n) {
  __shared__ float s[128];
  const int t = threadIdx.x;
  s[t] = d[t];
  int distance = 1;
  if (n > 128) distance = 64;
  d[t] = s[t ^ distance];
}
void run(float* d, int* flags) { k<<<2, 128>>>(d, flags, 128); }
