// Another kernel writes the table, so its initial values say nothing.
__device__ int slotOf[4] = {3, 0, 2, 1};

__global__ void assign(const int* keys) { slotOf[threadIdx.x] = keys[threadIdx.x]; }

__global__ void gather(float* row) {
  __shared__ float heads[8];
  if (threadIdx.x < 8) heads[threadIdx.x] = 0;
  __syncthreads();
  heads[slotOf[threadIdx.x / 32]] += row[threadIdx.x];  // expect: shared-race
  __syncthreads();
  row[threadIdx.x] = heads[1];
}

void run(float* row) { gather<<<1, 128>>>(row); }
