// Undefined, so it is reported. The barriers pair up, so no race is.
__global__ void exchange(float* data) {
  __shared__ float slots[64];
  if (threadIdx.x < 32) {
    slots[threadIdx.x] = data[threadIdx.x];
    __syncthreads();  // expect: divergent-barrier
    data[threadIdx.x] = slots[threadIdx.x + 32];
  } else {
    slots[threadIdx.x] = -data[threadIdx.x];
    __syncthreads();
    data[threadIdx.x] = slots[threadIdx.x - 32];
  }
}

void run(float* data) { exchange<<<1, 64>>>(data); }
