__global__ void k(float* d) {
  __shared__ float s[256];
  int t = threadIdx.x;
  s[t] = d[t];
  d[t] = s[blockDim.x - 1 - t];
}
void run(float* a) {
#ifdef BIG
  k<<<1, 256>>>(a);
#else
  k<<<1, 32>>>(a);
#endif
}
