// A failed assertion ends all threads.
#include <cassert>
__global__ void k(float* d, int* flags, int n) {
  __shared__ float s[128];
  const int t = threadIdx.x;
  assert(t < n);
  s[t] = d[t];
  d[t] = s[127 - t];
}
void run(float* d, int* flags) { k<<<2, 128>>>(d, flags, 128); }
