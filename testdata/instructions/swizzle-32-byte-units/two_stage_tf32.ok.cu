// Multiplies by one stage of a transposed tf32 operand while the next stage is filled.
// args: -- -gencode arch=compute_100a,code=sm_100a
__device__ unsigned window(const void* p) { return static_cast<unsigned>(__cvta_generic_to_shared(p)); }
__device__ void prepare(unsigned long long* b, unsigned n) {
  asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(window(b)), "r"(n) : "memory");
}
__device__ void await(unsigned long long* b, unsigned parity) {
  asm volatile("{ .reg .pred p; AGAIN: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra AGAIN; }"
               ::"r"(window(b)), "r"(parity) : "memory");
}
// 128-byte lines swizzled in 32-byte units (layout 1), four lines to an atom, atoms of one column 512 bytes apart.
__device__ unsigned long long by_columns(const void* p) {
  return (window(p) & 0x3ffff) >> 4 | 64ull << 16 | 32ull << 32 | 1ull << 46 | 1ull << 61;
}
// f32 += tf32 * tf32, 128x32x8, A in tensor memory, B transposed.
constexpr unsigned kShape = 1 << 4 | 2 << 7 | 2 << 10 | 1 << 16 | 4 << 17 | 8 << 24;
__device__ void multiply(unsigned tmem, const void* b, unsigned long long* done) {
  asm volatile("{ .reg .pred p; setp.eq.u32 p, 0, 0; tcgen05.mma.cta_group::1.kind::tf32 [%0], [%1], %2, %3, p; }"
               ::"r"(tmem), "r"(tmem + 32), "l"(by_columns(b)), "r"(kShape) : "memory");
  asm volatile("tcgen05.commit.cta_group::1.mbarrier::arrive::one.shared::cluster.b64 [%0];" ::"r"(window(done)) : "memory");
}

__global__ void overlap(const float* b, unsigned tmem) {
  __shared__ alignas(1024) float stages[2][256];
  __shared__ unsigned long long done;
  if (threadIdx.x == 0) prepare(&done, 1);
  stages[0][threadIdx.x] = b[threadIdx.x];
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  __syncthreads();
  if (threadIdx.x == 0) multiply(tmem, stages[0], &done);
  stages[1][threadIdx.x] = b[256 + threadIdx.x];
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  await(&done, 0);
  __syncthreads();
  if (threadIdx.x == 0) multiply(tmem, stages[1], &done);
  await(&done, 1);
}

void run(const float* b, unsigned tmem) { overlap<<<1, 256>>>(b, tmem); }
