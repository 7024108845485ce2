#ifndef ACTIVE
#define ACTIVE 128
#endif
__global__ void k(float* d) {
  __shared__ float s[128];
  int t = threadIdx.x;
  if (t < ACTIVE) {
    s[t] = d[t];
    d[t] = s[ACTIVE - 1 - t];
  }
  __syncthreads();
  d[128 + t] = s[0];
}
void run(float* a) { k<<<1, 128>>>(a); }
