__global__ void count(float* data, int* kept) {
  __shared__ float tile[128];
  const int t = threadIdx.x;
  if (t < 100) kept[t] = __syncthreads_count(data[t] > 0);  // expect: divergent-barrier
  __syncthreads();
  tile[t] = data[t];
  __syncthreads();
  data[t] = tile[t + 1];  // expect: shared-out-of-bounds
}
void run(float* data, int* kept) { count<<<1, 128>>>(data, kept); }
