__global__ void settle(float* data) {
  float x = data[threadIdx.x];
  while (__syncthreads_count(x > 1) != 0) x /= 2;
  for (int mask = 16; mask > 0; mask /= 2) x += __shfl_xor_sync(~0u, x, mask);
  if (x > 4) __syncthreads();
  data[threadIdx.x] = x;
}

void run(float* data) { settle<<<1, 32>>>(data); }
