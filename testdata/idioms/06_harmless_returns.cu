__global__ void scaleRows(float* data, int rows) {
  __shared__ float row[128];
  if (blockIdx.x >= rows || threadIdx.x >= 128) return;
  row[threadIdx.x] = data[blockIdx.x * 128 + threadIdx.x];
  __syncthreads();
  data[blockIdx.x * 128 + threadIdx.x] /= row[0];
}

void run(float* data, int rows) { scaleRows<<<rows + 3, 128>>>(data, rows); }
