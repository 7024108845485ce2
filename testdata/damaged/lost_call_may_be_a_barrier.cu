// expect-skipped: toolkit
#include <toolkit/sync.h>

__global__ void reverse(float* data) {
  __shared__ float slots[64];
  slots[threadIdx.x] = data[threadIdx.x];
  toolkit::wait_for_block();
  data[threadIdx.x] = slots[63 - threadIdx.x];
}

__global__ void whole(float* data) {
  __shared__ float slots[64];
  slots[threadIdx.x] = data[threadIdx.x];
  data[threadIdx.x] = slots[63 - threadIdx.x];  // expect: shared-race
}
