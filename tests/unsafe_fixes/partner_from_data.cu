__global__ void k(float* d, const int* far) {
  __shared__ float s[128];
  int t = threadIdx.x;
  s[t] = d[t];
  int p = far[blockIdx.x] == 0x5a17 ? 127 - t : t ^ 1;
  d[t] = s[p];
}
void run(float* a, int* p) { k<<<1, 128>>>(a, p); }
