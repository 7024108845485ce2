// The first warp is already at __syncthreads() when the others count themselves at barrier 0.
__global__ void swap_halves(float* x) {
  __shared__ float row[64];
  if (threadIdx.x < 32) {
    x[threadIdx.x] = 0;
  } else {
    row[threadIdx.x - 32] = x[threadIdx.x];
    asm volatile("bar.sync 0, 64;" ::: "memory");  // expect: barrier-misuse
    x[threadIdx.x] = row[95 - threadIdx.x];
  }
  __syncthreads();
}

void run(float* x) { swap_halves<<<1, 96>>>(x); }
