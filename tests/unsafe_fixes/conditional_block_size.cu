#ifdef BIG
#define BLOCK 256
#else
#define BLOCK 32
#endif
__global__ void k(float* d) {
  __shared__ float s[BLOCK];
  int t = threadIdx.x;
  s[t] = d[t];
  d[t] = s[BLOCK - 1 - t];
}
void run(float* a) { k<<<1, BLOCK>>>(a); }
