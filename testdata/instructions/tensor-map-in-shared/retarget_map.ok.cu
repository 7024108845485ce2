// Copies a tensor map into shared memory, changes its address and publishes it.
// args: -- -gencode arch=compute_90a,code=sm_90a
__device__ unsigned window(const void* p) { return static_cast<unsigned>(__cvta_generic_to_shared(p)); }

__global__ void retarget(const unsigned* pattern, void* published, float* matrix) {
  __shared__ alignas(128) unsigned map[32];
  if (threadIdx.x >= 32) map[threadIdx.x - 32] = pattern[threadIdx.x - 32];
  __syncthreads();
  if (threadIdx.x == 0)
    asm volatile("tensormap.replace.tile.global_address.shared::cta.b1024.b64 [%0], %1;"
                 ::"r"(window(map)), "l"(matrix) : "memory");
  __syncthreads();
  if (threadIdx.x < 32)
    asm volatile("tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned [%0], [%1], 128;"
                 ::"l"(published), "r"(window(map)) : "memory");
}

void run(const unsigned* pattern, void* published, float* matrix) { retarget<<<1, 64>>>(pattern, published, matrix); }
