// Another kernel rewrites the list after the host has filled it, so its contents are open again.
__global__ void classify(int* slots);

__global__ void count(const int* slots, float* row) {
  __shared__ float bins[64];
  bins[threadIdx.x] = 0;
  __syncthreads();
  bins[slots[threadIdx.x]] += row[threadIdx.x];  // expect: shared-race
  __syncthreads();
  row[threadIdx.x] = bins[threadIdx.x];
}

void run(float* row) {
  int list[64];
  for (int i = 0; i < 64; ++i) list[i] = i;
  int* slots;
  cudaMalloc(&slots, sizeof list);
  cudaMemcpy(slots, list, sizeof list, cudaMemcpyHostToDevice);
  classify<<<1, 64>>>(slots);
  count<<<1, 64>>>(slots, row);
}
