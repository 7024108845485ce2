__global__ void mirror(float* v, int rows) {
  __shared__ float s[64];
  for (int row = blockIdx.x; row < rows; row += gridDim.x) {
    s[threadIdx.x] = v[row * 64 + threadIdx.x];  // expect: shared-race
    __syncthreads();
    v[row * 64 + threadIdx.x] = s[63 - threadIdx.x];
  }
}
void run(float* v, int rows) { mirror<<<min(rows, 65535), 64>>>(v, rows); }
