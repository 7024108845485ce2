// Only the host code shows that a block has 96 threads.
__global__ void fill(int* data) {
  __shared__ int slots[64];
  slots[threadIdx.x] = 1;  // expect: shared-out-of-bounds
  __syncthreads();
  data[threadIdx.x] = slots[0];
}

void chosen(int* data, int mode) {
  void (*kernel)(int*) = fill;
  switch (mode) {
    case 1: kernel<<<1, 32>>>(data); break;
    case 7: kernel<<<1, 96>>>(data); break;
  }
}
