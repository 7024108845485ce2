template <typename T>
__global__ void reverse(T* data, int n) {
  extern __shared__ float staged[];
  for (int i = threadIdx.x; i < n; i += blockDim.x) staged[i] = data[i];
  __syncthreads();
  for (int i = threadIdx.x; i < n; i += blockDim.x) data[i] = staged[n - 1 - i];
}

void run(float* data) {
  const int n = 16384;
  reverse<<<1, 256, n * sizeof(float)>>>(data, n);
}
