__global__ void clamp(float* v) {
  __shared__ float s[64];
  if (v[threadIdx.x] > 0) {
    __syncthreads();  // expect: divergent-barrier
    s[threadIdx.x] = 1;
  }
  __syncthreads();
}
void run(float* v) { clamp<<<1, 64>>>(v); }
