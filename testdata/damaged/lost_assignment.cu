// expect-skipped: layout
__global__ void scatter(float* data) {
  __shared__ float slots[64];
  int slot = 0;
  slot = layout::position(threadIdx.x);
  slots[slot] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = slots[threadIdx.x];
}

__global__ void whole(float* data) { data[threadIdx.x] = 0; }
