__global__ void broadcast(int* out) {
  __shared__ int slots[128];
  const auto thread = threadIdx;
  slots[thread.x] = 1;
  __syncthreads();
  out[thread.x] = slots[0];
}

void run(int* out) { broadcast<<<1, 128>>>(out); }
