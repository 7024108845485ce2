__global__ void argmax(const float* x, int* out) {
  __shared__ float value[128];
  __shared__ int index[128];
  const int t = threadIdx.x;
  value[t] = x[t];
  index[t] = t;
  __syncthreads();
  for (int d = 64; d > 0; d /= 2) {
    if (t < d && value[t + d] > value[t]) {  // expect: shared-race
      value[t] = value[t + d];
      index[t] = index[t + d];
    }
  }
  if (t == 0) *out = index[0];
}
void run(float* x, int* out) { argmax<<<1, 128>>>(x, out); }
