// The launch is reached only with 4096 columns and a limit to match, and then has 1024 threads.
template <int Threads>
__global__ void sumWarps(float* data) {
  __shared__ float perWarp[32];
  if (threadIdx.x % 32 == 0) perWarp[threadIdx.x / 32] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = perWarp[threadIdx.x % (Threads / 32)];
}

void run(float* data, int columns, size_t limit) {
  int threads = 32;
  while (threads < columns && threads < 1024) threads *= 2;
  if (columns * sizeof(float) <= limit && columns == 4096) sumWarps<1024><<<1, threads>>>(data);
}
