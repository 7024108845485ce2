__global__ void loadRows(const uint4* in, unsigned* out) {
  __shared__ uint4 rows[64];
  rows[threadIdx.x] = in[threadIdx.x];
  const unsigned address = __cvta_generic_to_shared(&rows[threadIdx.x % 8]);
  unsigned part;
  asm volatile("ldmatrix.sync.aligned.x1.m8n8.shared.b16 {%0}, [%1];" : "=r"(part) : "r"(address));  // expect: shared-race
  out[threadIdx.x] = part;
}

void run(const uint4* in, unsigned* out) { loadRows<<<1, 64>>>(in, out); }
