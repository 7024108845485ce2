// Each warp has a slot by a table that the host uploads, and the last one lies past the array.
__device__ int slotOf[4];

__global__ void gather(float* row) {
  __shared__ float heads[4];
  if (threadIdx.x % 32 == 0) heads[slotOf[threadIdx.x / 32]] = row[threadIdx.x];  // expect: shared-out-of-bounds
  __syncthreads();
  row[threadIdx.x] = heads[1];
}

void run(float* row) {
  const int slots[4] = {1, 2, 3, 4};
  cudaMemcpyToSymbol(slotOf, slots, sizeof slots);
  gather<<<1, 128>>>(row);
}
