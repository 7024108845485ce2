// The fix goes into the branch, where it runs in every fourth step.
__global__ void refill(float* v) {
  __shared__ float s[64];
  float sum = 0;
  s[threadIdx.x] = v[threadIdx.x];
  __syncthreads();
  for (int step = 0; step < 16; ++step) {
    sum += s[63 - threadIdx.x];
    if (step % 4 == 3) {
      s[threadIdx.x] = v[step * 64 + threadIdx.x];  // expect: shared-race
      __syncthreads();
    }
  }
  v[threadIdx.x] = sum;
}
// Here it goes behind the inner loop, where it runs once for each row.
__global__ void rows(float* v) {
  __shared__ float s[4][64];
  for (int row = 0; row < 8; ++row) {
    for (int part = 0; part < 4; ++part) {
      s[part][threadIdx.x] = v[row * 64 + threadIdx.x];  // expect: shared-race
      __syncthreads();
      v[part * 64 + threadIdx.x] += s[part][63 - threadIdx.x] + s[0][threadIdx.x / 2];
    }
  }
}
void run(float* v) {
  refill<<<1, 64>>>(v);
  rows<<<1, 64>>>(v);
}
