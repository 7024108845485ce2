__global__ void wavefront(int* scores) {
  __shared__ int grid[17][17];
  grid[0][threadIdx.x + 1] = grid[threadIdx.x + 1][0] = scores[threadIdx.x];
  for (int diagonal = 0; diagonal < 16; ++diagonal) {
    __syncthreads();
    if (threadIdx.x <= diagonal) {
      const int x = threadIdx.x + 1, y = diagonal - threadIdx.x + 1;
      grid[y][x] = max(grid[y - 1][x], grid[y][x - 1]);
    }
  }
  __syncthreads();
  scores[threadIdx.x] = grid[16 - threadIdx.x][threadIdx.x + 1];
}

void run(int* scores) { wavefront<<<1, 16>>>(scores); }
