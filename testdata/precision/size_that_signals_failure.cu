__global__ void stage(float* data) {
  extern __shared__ float staged[];
  staged[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = staged[0];
}

int bytesFor(int limit) { return limit < 512 ? -1 : 512; }

void run(float* data, int limit) { stage<<<1, 128, bytesFor(limit)>>>(data); }
