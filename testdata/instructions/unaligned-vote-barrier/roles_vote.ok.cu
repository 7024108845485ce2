// Two roles meet at an unaligned voting barrier, each from its own branch.
// args: -- -arch=sm_90a
__device__ bool anyone(bool mine) {
  unsigned result;
  asm volatile("{ .reg .pred p, q; setp.ne.u32 p, %1, 0; barrier.red.or.pred q, 0, p; selp.u32 %0, 1, 0, q; }"
               : "=r"(result) : "r"(unsigned(mine)) : "memory");
  return result != 0;
}

__global__ void pass_on(const int* in, int* out) {
  __shared__ int box[32];
  if (threadIdx.x < 32) {
    box[threadIdx.x] = in[threadIdx.x];
    anyone(in[threadIdx.x] < 0);
  } else {
    const bool negative = anyone(false);
    out[threadIdx.x - 32] = negative ? 0 : box[63 - threadIdx.x];
  }
}

void run(const int* in, int* out) { pass_on<<<1, 64>>>(in, out); }
