#include <cassert>
__global__ void count(const int* keys, int* out) {
  __shared__ int bins[64];
  bins[threadIdx.x] = 0;
  __syncthreads();
  const int key = keys[threadIdx.x];
  assert(key % 64 == threadIdx.x);
  bins[key % 64] += 1;
  __syncthreads();
  out[threadIdx.x] = bins[threadIdx.x];
}
void run(const int* keys, int* out) { count<<<1, 64>>>(keys, out); }
