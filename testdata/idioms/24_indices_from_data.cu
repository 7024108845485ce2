__global__ void compact(const int* in, int* out) {
  __shared__ int kept[32];
  __shared__ int columns[8][32];
  __shared__ int bins[8];
  if (threadIdx.x < 8) bins[threadIdx.x] = 0;
  for (int bin = 0; bin < 8; ++bin) columns[bin][threadIdx.x] = 0;
  __syncthreads();
  const int value = in[threadIdx.x];
  atomicAdd(&bins[value], 1);
  columns[value][threadIdx.x]++;
  const unsigned keepers = __ballot_sync(~0u, value > 3);
  if (value > 3) kept[__popc(keepers & ((1u << threadIdx.x) - 1))] = value;
  __syncthreads();
  if (threadIdx.x < __popc(keepers)) out[threadIdx.x] = kept[threadIdx.x] + bins[0] + columns[1][0];
}

void run(const int* in, int* out) { compact<<<1, 32>>>(in, out); }
