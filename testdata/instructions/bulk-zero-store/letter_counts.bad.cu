// Counts bytes in a table that one thread clears with st.bulk.
// args: -- -gencode arch=compute_100a,code=sm_100a
#include <cuda_runtime.h>
#include <stddef.h>

__device__ unsigned window(const void* p) { return static_cast<unsigned>(__cvta_generic_to_shared(p)); }

__global__ void count_letters(const unsigned char* text, unsigned* totals) {
  __shared__ alignas(16) unsigned table[256];
  if (threadIdx.x == 0)
    asm volatile("st.bulk.weak.shared::cta [%0], %1, 0;" ::"r"(window(table)), "l"(sizeof(table)) : "memory"); // expect: shared-race
  if (text[threadIdx.x] == 'e') table[threadIdx.x] += 1; // expect: shared-race|warp-race
  __syncthreads();
  totals[threadIdx.x] = table[255 - threadIdx.x];
}

void run(const unsigned char* text, unsigned* totals) { count_letters<<<1, 256>>>(text, totals); }
