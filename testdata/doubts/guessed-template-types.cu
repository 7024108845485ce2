#include <cassert>

template <class T>
__global__ void __launch_bounds__(64) reverse(T* v) {
  __shared__ T s[64];
  assert(blockDim.x == 64);
  s[threadIdx.x] = v[threadIdx.x];
  v[threadIdx.x] = s[63 - threadIdx.x];  // expect: shared-race
}
