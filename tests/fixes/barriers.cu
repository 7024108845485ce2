#define STAGE(slot, value) tile[slot] = (value)

// The loop needs two barriers, and neither may part the pragma from its loop.
__global__ void __launch_bounds__(64) sumTiles(const float* in, float* out, int tiles) {
  __shared__ float tile[64];
  float sum = 0;
  for (int t = 0; t < tiles; ++t) {
    STAGE(threadIdx.x, in[t * 64 + threadIdx.x]);
    // Every thread visits every element.
#pragma unroll
    for (int k = 0; k < 64; ++k) sum += tile[k];  // in order
  }
  out[threadIdx.x] = sum;
}

// One barrier serves both arrays, and the body gains braces for the other.
__global__ void __launch_bounds__(64) dot(const float* in, float* out) {
  __shared__ float left[64], right[64];
  const int t = threadIdx.x;
  left[t] = in[t];
  right[t] = in[t + 64];
  const float product = left[63 - t] * right[63 - t];
  __syncthreads();
  left[t] = product;
  __syncthreads();
  for (int step = 32; step > 0; step /= 2)
    if (t < step) left[t] += left[t + step];
  if (t == 0) *out = left[0];
}
