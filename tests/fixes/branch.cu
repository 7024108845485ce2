__global__ void fold(const float* in, float* out, int n) {
  __shared__ float sums[64];
  const int t = threadIdx.x;
  if (t < n) {
    const int other = 63 - t;
    // Kept for the end.
    const float own = in[t];
    sums[t] = own;  // staged
    __syncthreads();
    for (int step = 16; step > 0; step /= 2) {
      if (t < step) sums[t] += sums[t + step];
      __syncthreads();
    }
    out[other] = own / sums[0];
  } else {
    sums[t] = 0;
  }
}

__global__ void anyLarge(const float* in, bool* out, int n) {
  const int t = threadIdx.x;
  out[t] = t < n && __syncthreads_or(in[t] > 1);
}

void run(float* data, bool* flags) {
  fold<<<1, 64>>>(data, data + 64, 40);
  anyLarge<<<1, 64>>>(data, flags, 40);
}
