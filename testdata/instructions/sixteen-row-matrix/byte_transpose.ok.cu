// Warp 0 loads a 16x16 matrix of bytes, whose lower eight rows come from warp 1.
// args: -- -gencode arch=compute_100a,code=sm_100a
__device__ unsigned window(const void* p) { return static_cast<unsigned>(__cvta_generic_to_shared(p)); }

__global__ void transpose_bytes(const uint4* in, uint2* out) {
  __shared__ uint4 rows[16];
  const unsigned lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  if (lane < 8) rows[warp * 8 + lane] = in[warp * 8 + lane];
  __syncthreads();
  if (warp == 0) {
    uint2 part;
    asm volatile("ldmatrix.sync.aligned.m16n16.x1.trans.shared.b8 {%0, %1}, [%2];"
                 : "=r"(part.x), "=r"(part.y) : "r"(window(&rows[lane % 16])) : "memory");
    out[lane] = part;
  }
}

void run(const uint4* in, uint2* out) { transpose_bytes<<<1, 64>>>(in, out); }
