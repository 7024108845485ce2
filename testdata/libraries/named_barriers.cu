__global__ void handOver(int* data) {
  __shared__ int slots[32];
  if (threadIdx.x < 32) {
    slots[threadIdx.x] = data[threadIdx.x];
    asm volatile("bar.arrive 1, 64;");
  } else if (threadIdx.x < 64) {
    asm volatile("bar.sync 1, 64;");
    data[threadIdx.x] = slots[threadIdx.x - 32];
  } else {
    data[threadIdx.x] = slots[threadIdx.x - 64];  // expect: shared-race
  }
}

void run(int* data) { handOver<<<1, 96>>>(data); }
