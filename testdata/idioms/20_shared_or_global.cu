template <bool Cached>
__global__ void twice(const float* in, float* out, int n) {
  extern __shared__ float cache[];
  float* work = Cached ? cache : out;
  for (int i = threadIdx.x; i < n; i += blockDim.x) work[i] = in[i];
  for (int i = threadIdx.x; i < n; i += blockDim.x) out[i] = 2 * work[i];
}

void run(const float* in, float* out, int n) {
  if (n <= 4096)
    twice<true><<<1, 128, n * sizeof(float)>>>(in, out, n);
  else
    twice<false><<<1, 128>>>(in, out, n);
}
