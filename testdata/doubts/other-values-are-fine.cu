__global__ void fold(float* v, int width) {
  __shared__ float s[4096];
  s[threadIdx.x % width] = v[threadIdx.x];  // expect-note: shared-race
  __syncthreads();
  v[threadIdx.x] = s[0];
}
void run(float* v, int width) { fold<<<1, 128>>>(v, width); }
