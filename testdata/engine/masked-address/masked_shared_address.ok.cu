__global__ void mirror(float* data) {
  __shared__ float tile[64];
  tile[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  const unsigned base = __cvta_generic_to_shared(tile) & 0x3FFFF;  // 18 bits hold any address of the block's own window
  float v;
  asm volatile("ld.shared.f32 %0, [%1];" : "=f"(v) : "r"(base + 4 * (63 - threadIdx.x)) : "memory");
  data[threadIdx.x] = v;
}
void run(float* data) { mirror<<<1, 64>>>(data); }
