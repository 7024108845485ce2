// Every lane reads a slot, but there are only eight. A count of 0 would keep the threads from it, and is no cure.
__global__ void drain(int* queue, int count) {
  __shared__ int tails[8];
  if (threadIdx.x < 8) tails[threadIdx.x] = queue[threadIdx.x];
  __syncthreads();
  for (int item = 128 * gridDim.x; item < count; item += 64)
    queue[item + threadIdx.x] = tails[threadIdx.x % 32];  // expect: shared-out-of-bounds
}

void run(int* queue, int count) { drain<<<1, 64>>>(queue, count); }
