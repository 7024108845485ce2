__global__ void mergeStep(int* keys) {
  __shared__ int s[128];
  s[threadIdx.x ^ (threadIdx.x >> 4)] = keys[threadIdx.x];
  for (unsigned j = 64; j > 0; j /= 2) {
    __syncthreads();
    const unsigned partner = threadIdx.x ^ j;
    if (partner > threadIdx.x && s[threadIdx.x] > s[partner]) {
      const int held = s[partner];
      s[partner] = s[threadIdx.x];
      s[threadIdx.x] = held;
    }
  }
  __syncthreads();
  keys[threadIdx.x] = s[threadIdx.x];
}

__global__ void byteCounters(const unsigned char* in, unsigned* out) {
  __shared__ unsigned char counts[16 * 64];
  const unsigned column = (threadIdx.x & 15) << 2 | threadIdx.x >> 4;
  for (int bin = 0; bin < 16; ++bin) counts[bin * 64 + column] = 0;
  for (int i = threadIdx.x; i < 640; i += 64) counts[(in[i] & 15) * 64 + column]++;
  out[threadIdx.x] = counts[column];
}

void run(int* keys, const unsigned char* in, unsigned* out) {
  mergeStep<<<1, 128>>>(keys);
  byteCounters<<<1, 64>>>(in, out);
}
