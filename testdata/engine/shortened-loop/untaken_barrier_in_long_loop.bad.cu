__global__ void sweep(float* out, const float* in, bool lockstep) {
  __shared__ float bias[64], sum[64];
  const int t = threadIdx.x;
  bias[t] = in[t];
  sum[t] = 0;
  for (int i = 0; i < 100000; ++i) {
    sum[t] += in[i * 64 + t];
    if (lockstep) __syncthreads();
  }
  out[t] = sum[t] + bias[63 - t];  // expect: shared-race
}
void run(float* out, const float* in) { sweep<<<1, 64>>>(out, in, false); }
