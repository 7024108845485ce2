// Only the host code shows that a block has 96 threads.
__global__ void fill(int* data) {
  __shared__ int slots[64];
  slots[threadIdx.x] = 1;  // expect: shared-out-of-bounds
  __syncthreads();
  data[threadIdx.x] = slots[0];
}

void run(int* data) {
  const auto launch = [&](auto threads) { fill<<<1, threads>>>(data); };
  launch(96);
}
