// With a larger n, later rounds reach into other warps.
__global__ void k(float* d, int* flags, int n) {
  __shared__ float s[128];
  const int t = threadIdx.x;
  for (int distance = 1; distance < n / 8; distance *= 2) {
    s[t] = d[t];
    d[t] = s[t ^ distance];
    __syncwarp();
  }
}
void run(float* d, int* flags) { k<<<2, 128>>>(d, flags, 128); }
