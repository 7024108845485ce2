// Another kernel numbers the list through a pointer that the host has uploaded, so its zeros are stale.
__device__ int* list;

__global__ void number() { list[threadIdx.x] = 63 - threadIdx.x; }

__global__ void scatter(const int* slots, float* row) {
  __shared__ float tile[64];
  tile[slots[threadIdx.x]] = row[threadIdx.x];
  __syncthreads();
  row[threadIdx.x] = tile[slots[63 - threadIdx.x]];
}

void run(float* row) {
  const int zeros[64] = {};
  int* slots;
  cudaMalloc(&slots, sizeof zeros);
  cudaMemcpyToSymbol(list, &slots, sizeof slots);
  cudaMemcpy(slots, zeros, sizeof zeros, cudaMemcpyHostToDevice);
  number<<<1, 64>>>();
  scatter<<<1, 64>>>(slots, row);
}
