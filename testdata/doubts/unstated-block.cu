__global__ void exchange(int* data) {
  __shared__ int slots[256];
  slots[threadIdx.x] = data[threadIdx.x];
  asm volatile("bar.sync 1, 384;" ::: "memory");  // expect-note: barrier-deadlock
  data[threadIdx.x] = slots[0];
}
