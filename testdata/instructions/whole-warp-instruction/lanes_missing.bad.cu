// Each kernel runs an aligned instruction with a part of a warp.
// args: -- -arch=sm_90a
__device__ unsigned window(const void* p) { return static_cast<unsigned>(__cvta_generic_to_shared(p)); }

__device__ float product(unsigned a) {
  float d[4] = {};
  asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%4}, {%4}, {%0,%1,%2,%3};"
               : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : "r"(a));
  return d[0];
}

__global__ void after_return(const unsigned* in, float* out, int n) {
  if (threadIdx.x >= n) return;
  out[threadIdx.x] = product(in[threadIdx.x]);  // expect: warp-mask
}

__global__ void store_by_row_owners(unsigned* x) {
  __shared__ uint4 rows[8];
  if (threadIdx.x < 8)
    asm volatile("stmatrix.sync.aligned.m8n8.x1.shared.b16 [%0], {%1};" ::"r"(window(&rows[threadIdx.x])), "r"(x[threadIdx.x]));  // expect: warp-mask
  __syncthreads();
  x[threadIdx.x] = rows[threadIdx.x % 8].x;
}

__global__ void in_both_arms(unsigned* x) {
  unsigned turned;
  if (threadIdx.x % 2 == 0)
    asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;" : "=r"(turned) : "r"(x[threadIdx.x]));  // expect: warp-mask
  else
    asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;" : "=r"(turned) : "r"(0));
  x[threadIdx.x] = turned;
}

__global__ void short_block(unsigned* x) {
  asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;" : "+r"(x[threadIdx.x]));  // expect: warp-mask
}

__global__ void half_warps_at_barrier(unsigned* x) {
  if (threadIdx.x % 32 < 16) asm volatile("bar.arrive 1, 64;");  // expect: warp-mask
  __syncthreads();
  x[threadIdx.x] = 0;
}

void run(unsigned* x, float* out) {
  after_return<<<1, 64>>>(x, out, 44);
  store_by_row_owners<<<1, 32>>>(x);
  in_both_arms<<<1, 32>>>(x);
  short_block<<<1, 48>>>(x);
  half_warps_at_barrier<<<1, 64>>>(x);
}
