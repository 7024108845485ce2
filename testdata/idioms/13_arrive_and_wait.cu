#include <cuda/barrier>

using Barrier = cuda::barrier<cuda::thread_scope_block>;

__global__ void waitsFirst(int* data) {
  __shared__ Barrier barrier;
  __shared__ int slots[64];
  if (threadIdx.x == 0) init(&barrier, 64);
  __syncthreads();
  slots[threadIdx.x] = data[threadIdx.x];
  barrier.wait(barrier.arrive());
  data[threadIdx.x] = slots[63 - threadIdx.x];
}

__global__ void readsBeforeTheWait(int* data) {
  __shared__ Barrier barrier;
  __shared__ int slots[64];
  if (threadIdx.x == 0) init(&barrier, 64);
  __syncthreads();
  slots[threadIdx.x] = data[threadIdx.x];
  auto token = barrier.arrive();
  data[threadIdx.x] = slots[63 - threadIdx.x];  // expect: shared-race
  barrier.wait(std::move(token));
}

void run(int* data) {
  waitsFirst<<<1, 64>>>(data);
  readsBeforeTheWait<<<1, 64>>>(data);
}
