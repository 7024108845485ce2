#include <cstdio>
#ifdef TRACE
#define TRACE_VALUE(x) printf("%f\n", (x))
#else
#define TRACE_VALUE(x)
#endif
__global__ void k(float* d) {
  __shared__ float s[128];
  int t = threadIdx.x;
  s[t] = d[t];
  TRACE_VALUE(s[127 - t]);
  d[t] = s[127 - t];
}
void run(float* a) { k<<<1, 128>>>(a); }
