// `second` seems to start inside `first`, but is only ever indexed from 32 on.
__global__ void biased(float* data) {
  extern __shared__ float pool[];
  float* first = pool;
  float* second = pool + 64 - 32;
  first[threadIdx.x] = data[threadIdx.x];
  if (threadIdx.x >= 32) second[threadIdx.x] = -data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = first[63 - threadIdx.x] + second[32 + threadIdx.x % 32];
}

void run(float* data) { biased<<<1, 64, 96 * sizeof(float)>>>(data); }
