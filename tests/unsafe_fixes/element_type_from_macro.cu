#include <type_traits>
#ifndef WIDE
#define WIDE 0
#endif
using acc_t = std::conditional_t<WIDE, long long, int>;
__global__ void k(const int* in, acc_t* out) {
  __shared__ acc_t sum;
  if (threadIdx.x == 0) sum = 0;
  __syncthreads();
  sum += in[threadIdx.x];
  __syncthreads();
  out[0] = sum;
}
void run(int* a, acc_t* b) { k<<<1, 128>>>(a, b); }
