// Both ends of the loop add the thread index.
__global__ void recur(const float* in, float* out, int width, int steps) {
  __shared__ float row[64];
  float state = 0;
  for (int t = threadIdx.x; t < steps * width + threadIdx.x; t += width) {
    __syncthreads();
    row[threadIdx.x] = in[t];
    __syncthreads();
    state += row[63 - threadIdx.x];
  }
  out[threadIdx.x] = state;
}

void run(const float* in, float* out, int steps) { recur<<<1, 64>>>(in, out, 64, steps); }
