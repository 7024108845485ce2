__global__ void reverse(float* v) {
  __shared__ float s[64];
  if (threadIdx.x >= 64) return;
  s[threadIdx.x] = v[threadIdx.x];
  __syncthreads();  // expect-note: barrier-after-exit
  v[threadIdx.x] = s[63 - threadIdx.x];
}
void run(float* v) { reverse<<<1, 128>>>(v); }
