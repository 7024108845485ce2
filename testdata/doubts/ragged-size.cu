__global__ void pad(const float* v, float* out, int rows, int columns) {
  __shared__ float s[64];
  s[threadIdx.x] = v[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = s[max(rows % 64, columns % 64) != 0 ? 64 : 0];  // expect-note: shared-out-of-bounds
}
void run(const float* v, float* out, int rows, int columns) { pad<<<1, 64>>>(v, out, rows, columns); }
