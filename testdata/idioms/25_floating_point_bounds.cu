__global__ void treeSum(float* data) {
  __shared__ float partial[128];
  partial[threadIdx.x] = data[threadIdx.x];
  for (int level = 0; level < ceilf(log2f(blockDim.x)); ++level) {
    const int stride = powf(2, level);
    __syncthreads();
    if (threadIdx.x % (2 * stride) == 0) partial[threadIdx.x] += partial[threadIdx.x + stride];
  }
  if (threadIdx.x == 0) *data = partial[0];
}

void run(float* data) { treeSum<<<1, 128>>>(data); }
