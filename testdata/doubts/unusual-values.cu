__global__ void reverse(float* v, int mode) {
  __shared__ float s[64];
  s[threadIdx.x] = v[threadIdx.x];
  if (mode % 1001 != 777) __syncthreads();
  v[threadIdx.x] = s[63 - threadIdx.x];  // expect-note: shared-race
}
