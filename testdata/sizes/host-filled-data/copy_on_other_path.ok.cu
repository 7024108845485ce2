// The list with duplicates is copied only on a path that never launches.
__global__ void scatter(const int* slots, float* row) {
  __shared__ float tile[64];
  tile[slots[threadIdx.x]] = row[threadIdx.x];
  __syncthreads();
  row[threadIdx.x] = tile[threadIdx.x];
}

void run(float* row, bool merges) {
  int merged[64];
  int reversed[64];
  for (int i = 0; i < 64; ++i) merged[i] = i / 2, reversed[i] = 63 - i;
  int* slots;
  cudaMalloc(&slots, sizeof merged);
  if (merges)
    cudaMemcpy(slots, merged, sizeof merged, cudaMemcpyHostToDevice);
  else
    cudaMemcpy(slots, reversed, sizeof reversed, cudaMemcpyHostToDevice);
  if (!merges) scatter<<<1, 64>>>(slots, row);
}
