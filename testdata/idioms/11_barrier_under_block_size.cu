__global__ void total(float* data) {
  __shared__ float partial[32];
  float sum = data[threadIdx.x];
  for (int mask = 16; mask > 0; mask /= 2) sum += __shfl_xor_sync(~0u, sum, mask);
  if (blockDim.x > 32) {
    if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = sum;
    __syncthreads();
    sum = partial[0] + partial[1];
  }
  data[threadIdx.x] = sum;
}

void run(float* data, int n) { total<<<1, n < 1024 ? 32 : 64>>>(data); }
