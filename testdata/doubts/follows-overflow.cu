__global__ void pairs(float* v, int n) {
  __shared__ float s[64];
  s[threadIdx.x * n / 512] = v[threadIdx.x];  // expect-note: warp-race
  __syncthreads();
  v[threadIdx.x] = s[threadIdx.x + n + 64];  // expect: shared-out-of-bounds
}
