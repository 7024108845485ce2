constexpr int kSteps = 100000;
__global__ void drain(float* out, const float* in) {
  __shared__ int left[64];
  __shared__ float sum[64];
  const int t = threadIdx.x;
  left[t] = kSteps;
  sum[t] = 0;
  for (int i = 0; i < kSteps; ++i) {
    sum[t] += in[i * 64 + t];
    --left[t];
  }
  __syncthreads();
  out[t] = sum[t + left[t]];  // left[t] is 0
}
void run(float* out, const float* in) { drain<<<1, 64>>>(out, in); }
