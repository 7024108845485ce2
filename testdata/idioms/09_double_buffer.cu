__global__ void diffuse(float* data, int steps) {
  __shared__ float cells[2][128];
  int current = 0;
  cells[0][threadIdx.x] = data[threadIdx.x];
  for (int step = 0; step < steps; ++step) {
    __syncthreads();
    cells[current ^ 1][threadIdx.x] = cells[current][(threadIdx.x + 1) % 128];
    current ^= 1;
  }
  data[threadIdx.x] = cells[current][threadIdx.x];
}

void run(float* data) { diffuse<<<1, 128>>>(data, 1000001); }
