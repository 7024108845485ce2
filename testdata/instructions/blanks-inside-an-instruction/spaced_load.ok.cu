// Reverses values with a load whose modifiers are set apart by blanks.
// args: -- -arch=sm_90a
#include <cuda_runtime.h>
#include <stddef.h>

__device__ unsigned window(const void* p) { return static_cast<unsigned>(__cvta_generic_to_shared(p)); }

__global__ void reverse(unsigned* data) {
  __shared__ unsigned cells[64];
  cells[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  unsigned value;
  asm volatile("ld .shared .u32 %0, [%1];" : "=r"(value) : "r"(window(&cells[63 - threadIdx.x])) : "memory");
  data[threadIdx.x] = value;
}

void run(unsigned* data) { reverse<<<1, 64>>>(data); }
