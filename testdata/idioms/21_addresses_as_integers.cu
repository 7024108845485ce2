__global__ void viaPtx(unsigned* data) {
  __shared__ unsigned slots[64];
  slots[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  unsigned base, value;
  asm("{ .reg .u64 wide; cvta.to.shared.u64 wide, %1; cvt.u32.u64 %0, wide; }" : "=r"(base) : "l"(slots));
  asm volatile("ld.shared.u32 %0, [%1];" : "=r"(value) : "r"(base + 4 * (63 - threadIdx.x)));
  data[threadIdx.x] = value;
}

void run(unsigned* data) { viaPtx<<<1, 64>>>(data); }
