// No thread writes integers, so all read the same bounds.
__global__ void k(float* d, int* flags, int n) {
  __shared__ float s[128];
  const int t = threadIdx.x;
  for (int row = flags[blockIdx.x]; row < flags[blockIdx.x] + 3; ++row) {
    __syncthreads();
    s[t] = d[t];
    d[t] = s[127 - t];
  }
}
void run(float* d, int* flags) { k<<<2, 128>>>(d, flags, 128); }
