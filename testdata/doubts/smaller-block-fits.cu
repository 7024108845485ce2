__global__ void reverse(float* v) {
  __shared__ float s[100];
  if (threadIdx.x < 200) s[threadIdx.x] = v[threadIdx.x];  // expect-note: shared-out-of-bounds
  __syncthreads();
  if (threadIdx.x == 150) v[0] = s[0];
}
