// Written for 32x4 threads, which nothing states. In any other arrangement of 128, rows clash or stay idle.
__global__ void __launch_bounds__(128) rows(const float* in, float* out) {
  extern __shared__ float staged[];
  if (threadIdx.y < 4) {
    staged[threadIdx.y * 32 + threadIdx.x] = in[threadIdx.y * 32 + threadIdx.x];
  } else {
    staged[threadIdx.x] = 0;
  }
  __syncthreads();
  out[threadIdx.y * 32 + threadIdx.x] = staged[threadIdx.x];
}
