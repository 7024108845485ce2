// Each thread keeps to its own row as long as the count fits.
__global__ void permute(const float4* in, const int* order, float* out, unsigned rows, unsigned count) {
  __shared__ __align__(16) float table[32][32];
  float4* mine = reinterpret_cast<float4*>(table[threadIdx.x]);
  const unsigned each = (rows + blockDim.x - 1) / blockDim.x;
  for (unsigned row = each * threadIdx.x; row < each * (threadIdx.x + 1); ++row) {
    if (row >= rows) break;
    for (unsigned i = 0; i < count; ++i) mine[i] = in[row + order[i]];
    for (unsigned i = 0; i < count; ++i) mine[count + i] = mine[i];
    atomicAdd(out, mine[count].x);
  }
}

void run(const float4* in, const int* order, float* out, unsigned rows, unsigned count) {
  permute<<<8, 32>>>(in, order, out, rows, count);
}
