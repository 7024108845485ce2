// The flag stays 1 after the first round, so in the second the reader does not wait.
__global__ void relay(float* out, const float* in, volatile int* ready) {
  __shared__ float item;
  for (int i = 0; i < 4; ++i) {
    if (threadIdx.x == 0) {
      item = in[i];
      __threadfence();
      *ready = 1;
    }
    if (threadIdx.x == 32) {
      while (*ready == 0) {}
      __threadfence();
      out[i] = item;  // expect: shared-race
    }
    __syncthreads();
  }
}
void run(float* out, const float* in, int* ready) { relay<<<1, 64>>>(out, in, ready); }
