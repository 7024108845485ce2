// Updates a row through a list that the host fills with a permutation, so no two threads meet.
#include <cstdlib>

__global__ void scatter(const int* slots, float* row) {
  __shared__ float tile[64];
  tile[threadIdx.x] = 1;
  __syncthreads();
  tile[slots[threadIdx.x]] += row[threadIdx.x];
  __syncthreads();
  row[threadIdx.x] = tile[threadIdx.x];
}

void run(float* row) {
  int* list = static_cast<int*>(malloc(64 * sizeof(int)));
  for (int i = 0; i < 64; ++i) list[i] = i * 5 % 64;
  int* slots;
  cudaMalloc(&slots, 64 * sizeof(int));
  cudaMemcpy(slots, list, 64 * sizeof(int), cudaMemcpyHostToDevice);
  scatter<<<1, 64>>>(slots, row);
  free(list);
}
