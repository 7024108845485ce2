// Only the first lane of a warp shows that two warps are the most that fit.
__global__ void leaders(float* data) {
  __shared__ float perWarp[2];
  if (threadIdx.x % 32 == 0) perWarp[threadIdx.x / 32] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = perWarp[0];
}
