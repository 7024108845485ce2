// ldmatrix is one load by the whole warp, so the tile is free once it returns.
__global__ void stream(const uint4* in, unsigned* out, int tiles) {
  __shared__ uint4 rows[8];
  const unsigned address = __cvta_generic_to_shared(&rows[7 - threadIdx.x % 8]);
  for (int tile = 0; tile < tiles; ++tile) {
    if (threadIdx.x < 8) rows[threadIdx.x] = in[tile * 8 + threadIdx.x];
    __syncwarp();
    unsigned part;
    asm volatile("ldmatrix.sync.aligned.x1.m8n8.shared.b16 {%0}, [%1];" : "=r"(part) : "r"(address));
    out[tile * 32 + threadIdx.x] = part;
  }
}

void run(const uint4* in, unsigned* out, int tiles) { stream<<<1, 32>>>(in, out, tiles); }
