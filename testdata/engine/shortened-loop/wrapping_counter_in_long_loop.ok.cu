__global__ void fold(float* out, const float* in) {
  __shared__ float ring[48][64];
  const int t = threadIdx.x;
  int slot = 0;
  for (int i = 0; i < 100000; ++i) {
    ring[slot][t] = in[i * 64 + t];
    ++slot;
    if (slot >= 48) slot -= 48;
  }
  __syncthreads();
  out[t] = ring[slot][63 - t];
}
void run(float* out, const float* in) { fold<<<1, 64>>>(out, in); }
