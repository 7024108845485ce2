__global__ void pad(const float* v, float* out, int n) {
  __shared__ float s[64];
  s[threadIdx.x] = v[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = s[n % 64 != 0 ? 64 : 0];  // expect-note: shared-out-of-bounds
}
void run(const float* v, float* out, int n) { pad<<<1, 64>>>(v, out, n); }
