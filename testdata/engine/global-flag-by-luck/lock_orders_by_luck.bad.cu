// The barrier after the store is missing. The lock guards only the total, and any warp may get it first.
__global__ void add(float* total, float* out, const float* in, int* lock) {
  __shared__ float scale;
  if (threadIdx.x == 0) scale = in[0];
  if (threadIdx.x % 32 == 0) {
    while (atomicCAS(lock, 0, 1) != 0) {}
    __threadfence();
    *total += in[1 + threadIdx.x];
    __threadfence();
    atomicExch(lock, 0);
    out[threadIdx.x / 32] = scale;  // expect: shared-race
  }
}
void run(float* total, float* out, const float* in, int* lock) { add<<<1, 96>>>(total, out, in, lock); }
