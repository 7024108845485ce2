// Scatters a row through a list that the host fills, and that names one slot twice.
__global__ void scatter(const int* slots, float* row) {
  __shared__ float tile[64];
  tile[slots[threadIdx.x]] = row[threadIdx.x];  // expect: shared-race
  __syncthreads();
  row[threadIdx.x] = tile[slots[63 - threadIdx.x]];
}

void run(float* row) {
  int list[64];
  for (int i = 0; i < 64; ++i) list[i] = i * 5 % 63;
  int* slots;
  cudaMalloc(&slots, sizeof list);
  cudaMemcpy(slots, list, sizeof list, cudaMemcpyHostToDevice);
  scatter<<<1, 64>>>(slots, row);
}
