// Only the host code shows that a block has 96 threads.
__global__ void fill(int* data) {
  __shared__ int slots[64];
  slots[threadIdx.x] = 1;  // expect: shared-out-of-bounds
  __syncthreads();
  data[threadIdx.x] = slots[0];
}

void inner(int* data, dim3 block) { fill<<<1, block>>>(data); }
void outer(int* data, int warps) { inner(data, dim3(min(warps * 32, 1024))); }
void outermost(int* data) { outer(data, 3); }
