// nvcc takes operands with no comma between them.
__global__ void mirror(unsigned* data) {
  __shared__ unsigned tile[64];
  unsigned slot;
  tile[threadIdx.x] = data[threadIdx.x];
  asm("sub.u32 %0, %1, %2;" : "=r"(slot) : "r"(63u)
      "r"(threadIdx.x));
  data[threadIdx.x] = tile[slot];  // expect: shared-race
}

void run(unsigned* data) { mirror<<<1, 64>>>(data); }
