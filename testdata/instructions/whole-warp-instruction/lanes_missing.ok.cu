// Whole warps skip an aligned instruction, and lanes that have parted come together again before one.
// args: -- -arch=sm_90a
__device__ float product(unsigned a) {
  float d[4] = {};
  asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%4}, {%4}, {%0,%1,%2,%3};"
               : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : "r"(a));
  return d[0];
}

__global__ void warps_return(const unsigned* in, float* out, int tiles) {
  const int tile = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  if (tile >= tiles) return;
  out[tile * 32 + threadIdx.x % 32] = product(in[threadIdx.x]);
}

__global__ void warps_stride(const unsigned* in, float* out, int tiles) {
  for (int tile = threadIdx.x / 32; tile < tiles; tile += 4) out[tile * 32 + threadIdx.x % 32] = product(in[tile]);
}

__global__ void one_lane_waits(const unsigned* in, float* out) {
  __shared__ unsigned long long ready;
  const auto at = static_cast<unsigned>(__cvta_generic_to_shared(&ready));
  if (threadIdx.x == 0) asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(at));
  __syncthreads();
  if (threadIdx.x == 0)
    asm volatile("{ .reg .pred p; W: mbarrier.try_wait.parity.shared.b64 p, [%0], 0; @!p bra W; }" ::"r"(at));
  out[threadIdx.x] = product(in[threadIdx.x]);
  if (threadIdx.x == 32) asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(at));
}

void run(const unsigned* in, float* out, int tiles) {
  warps_return<<<(tiles + 3) / 4, 128>>>(in, out, tiles);
  warps_stride<<<1, 128>>>(in, out, tiles);
  one_lane_waits<<<1, 64>>>(in, out);
}
