__global__ void rows(float* data) {
  __shared__ float tile[8][32];
  tile[threadIdx.y][threadIdx.x] = data[threadIdx.x];  // expect: shared-out-of-bounds
  __syncthreads();
  data[threadIdx.x] = tile[0][threadIdx.x];
}

void run(float* data) {
  cudaDeviceProp properties;
  cudaGetDeviceProperties(&properties, 0);
  rows<<<properties.maxGridSize[1], dim3(properties.warpSize, 16)>>>(data);
}
