// Some editors format a launch like this, and nvcc takes it. Only the launch shows that the tile is too small.
__global__ void stage(float* data) {
  __shared__ float tile[64];
  tile[threadIdx.x] = data[threadIdx.x];  // expect: shared-out-of-bounds
  __syncthreads();
  data[threadIdx.x] = tile[0];
}

void run(float* data, int n) { stage << <n >> 7, 128 >> > (data); }
