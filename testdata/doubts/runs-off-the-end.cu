__global__ void half(float* v) {
  __shared__ float s[32];
  if (threadIdx.x < 32) {
    s[threadIdx.x] = v[threadIdx.x];
    __syncthreads();  // expect: divergent-barrier
    v[threadIdx.x] = s[31 - threadIdx.x];
  }
}
void run(float* v) { half<<<1, 64>>>(v); }
