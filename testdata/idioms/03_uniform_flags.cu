__global__ void lastBlockSums(const int* enabled, unsigned* done, float* out) {
  __shared__ bool isLast;
  __shared__ float parts[128];
  if (!enabled[blockIdx.x]) return;
  if (threadIdx.x == 0) isLast = atomicInc(done, gridDim.x) == gridDim.x - 1;
  __syncthreads();
  if (isLast) {
    parts[threadIdx.x] = out[threadIdx.x];
    __syncthreads();
    out[threadIdx.x] = parts[threadIdx.x ^ 64];
  }
}
