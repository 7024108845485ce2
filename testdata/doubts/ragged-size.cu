__global__ void stage(const float* v, float* out, int n) {
  __shared__ float s[64];
  s[threadIdx.x + n % 64] = v[threadIdx.x];  // expect-note: shared-out-of-bounds
  __syncthreads();
  out[threadIdx.x] = s[63];
}
void run(const float* v, float* out, int n) { stage<<<1, 64>>>(v, out, n); }
