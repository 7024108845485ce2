__global__ void halves(float* v) {
  __shared__ float s[64];
  if (threadIdx.x < 32) {
    s[threadIdx.x] = v[threadIdx.x];
    __syncthreads();  // expect: divergent-barrier
  } else {
    __syncthreads();  // expect: divergent-barrier
    v[threadIdx.x] = s[threadIdx.x - 32];
  }
}
void run(float* v) { halves<<<1, 64>>>(v); }
