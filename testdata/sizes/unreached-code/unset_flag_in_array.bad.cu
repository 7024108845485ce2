// The first warp waits for a flag that the second sets only after the barrier.
__global__ void handOver(int* out) {
  __shared__ volatile int isReady[2];
  if (threadIdx.x < 2) isReady[threadIdx.x] = 0;
  __syncthreads();
  if (threadIdx.x == 0) {
    while (!isReady[1]) {  // expect: barrier-deadlock
    }
  }
  __syncthreads();
  if (threadIdx.x == 32) isReady[1] = 1;
}

void run(int* out) { handOver<<<1, 64>>>(out); }
