// With up to 8 taps, each thread stays in its own run.
__global__ void filter(const int* in, int* out, int taps) {
  extern __shared__ int runs[];
  int* run = runs + 8 * threadIdx.x;
  for (int k = 0; k < 8; ++k) run[k] = in[k];
  for (int k = 0; k < taps; ++k) out[threadIdx.x] += run[k];
}
