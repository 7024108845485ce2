// The doubles must come first, and the launch has room for only one array.
__global__ void weigh(const double* in, double* out, int entries) {
  extern __shared__ int keys[];
  extern __shared__ double weights[];
  keys[threadIdx.x] = threadIdx.x % entries;
  for (int e = threadIdx.x; e < entries; e += blockDim.x) weights[e] = in[e];
  __syncthreads();
  out[threadIdx.x] = weights[keys[blockDim.x - 1 - threadIdx.x]];
}

void run(double* data) {
  const int entries = 100;
  weigh<<<1, 64, entries * sizeof(double)>>>(data, data + entries, entries);
}
