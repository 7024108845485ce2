__global__ void gather(float* v) {
  __shared__ float s[4096];
  s[threadIdx.y % 8 * 32 + threadIdx.x] = v[threadIdx.y * blockDim.x + threadIdx.x];  // expect-note: shared-race
  __syncthreads();
  v[threadIdx.x] = s[0];
}
