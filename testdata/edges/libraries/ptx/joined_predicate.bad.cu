// Only the second predicate is false for the threads below 64, which all store to one slot.
__global__ void publish(int* out) {
  __shared__ int slot;
  const unsigned address = __cvta_generic_to_shared(&slot);
  asm volatile("{.reg .pred p, q; setp.lo.and.u32 p|q, %1, 64, 1; @!q st.shared.u32 [%0], %1;}"  // expect: shared-race
               :: "r"(address), "r"(threadIdx.x) : "memory");
  __syncthreads();
  out[threadIdx.x] = slot;
}

void run(int* out) { publish<<<1, 128>>>(out); }
