// Each warp has a slot of its own by a table that nothing writes.
__device__ int slotOf[4] = {3, 0, 2, 1};

__global__ void gather(float* row) {
  __shared__ float heads[4];
  if (threadIdx.x < 4) heads[threadIdx.x] = 0;
  __syncthreads();
  if (threadIdx.x % 32 == 0) heads[slotOf[threadIdx.x / 32]] += row[threadIdx.x];
  __syncthreads();
  row[threadIdx.x] = heads[1];
}

void run(float* row) { gather<<<1, 128>>>(row); }
