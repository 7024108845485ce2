#include <cstdlib>
__global__ void stage(float* v, int n) {
  __shared__ float s[128];
  for (int i = threadIdx.x; i < n; i += 64) s[i] = v[i];
  __syncthreads();
  v[threadIdx.x] = s[0];
}
void run(float* v, int n) {
  if (n > 4096) return;
  switch (n) {
    case 64:
    case 128: break;
    default: std::exit(1);
  }
  stage<<<1, 64>>>(v, n);
}
