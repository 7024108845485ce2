__device__ float neighbour(float* scratch, float value) {
  __syncthreads();
  scratch[threadIdx.x] = value;
  return scratch[threadIdx.x ^ 32];  // expect: shared-race
}
