#include <cassert>
__global__ void spread(float* v, unsigned stride) {
  __shared__ float s[64];
  assert(stride * stride % 100003 == 4711);
  s[threadIdx.x * stride % 64] = v[threadIdx.x];
  __syncthreads();
  v[threadIdx.x] = s[0];
}
void run(float* v, unsigned stride) { spread<<<1, 64>>>(v, stride); }
