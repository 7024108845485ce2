// A warp spans two rows, and with a smaller n only one enters.
__global__ void k(float* d, int* flags, int n) {
  __shared__ float s[128];
  const int t = threadIdx.x;
  const int rank = threadIdx.y * 16 + t;
  if (threadIdx.y < n) {
    s[rank] = d[rank];
    d[rank] = s[rank ^ 1];
  }
}
void run(float* d, int* flags) { k<<<2, dim3(16, 8)>>>(d, flags, 8); }
