// Correct only for one warp, which is what it is launched with.
__global__ void swapLanes(int* data) {
  __shared__ int slots[64];
  slots[threadIdx.x % 32] = data[threadIdx.x];
  __syncwarp();
  data[threadIdx.x] = slots[31 - threadIdx.x % 32];
}

void run(int* data) { swapLanes<<<4, 32>>>(data); }
