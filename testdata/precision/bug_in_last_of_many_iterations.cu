__global__ void stream(float* data, int n) {
  __shared__ float tile[128];
  for (int i = threadIdx.x; i < n; i += 128) {
    tile[threadIdx.x] = data[i];
    __syncthreads();  // expect: divergent-barrier
    data[i] = tile[0];
    __syncthreads();
  }
}

void run(float* data) { stream<<<1, 128>>>(data, 1000000001); }
