__global__ void latest(float* out, const float* in) {
  __shared__ float last[64];
  const int t = threadIdx.x;
  if (t < 63)
    for (int i = 0; i < 100000; ++i) last[t] = in[i * 64 + t];
  __syncthreads();
  out[t] = last[63 - t];  // expect: uninitialized-shared
}
void run(float* out, const float* in) { latest<<<1, 64>>>(out, in); }
