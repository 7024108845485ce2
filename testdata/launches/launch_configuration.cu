// Only the host code shows that a block has 96 threads.
__global__ void fill(int* data) {
  __shared__ int slots[64];
  slots[threadIdx.x] = 1;  // expect: shared-out-of-bounds
  __syncthreads();
  data[threadIdx.x] = slots[0];
}

void configured(int* data) {
  cudaLaunchConfig_t configuration = {};
  configuration.gridDim = 1;
  configuration.blockDim = 96;
  cudaLaunchKernelEx(&configuration, fill, data);
}
