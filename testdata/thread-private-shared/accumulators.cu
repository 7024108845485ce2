// args: --enable=thread-private-shared
__global__ void ownElement(const float* in, float* out) {
  __shared__ float sums[128];  // expect-note: thread-private-shared
  sums[threadIdx.x] = 0;
  for (int i = 0; i < 8; ++i) sums[threadIdx.x] += in[i * 128 + threadIdx.x];
  out[threadIdx.x] = sums[threadIdx.x];
}

__global__ void readByOneOther(const float* in, float* out) {
  __shared__ float sums[128];
  sums[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = sums[threadIdx.x == 5 ? 6 : threadIdx.x];
}

// As a local array, this would live in slower memory.
__global__ void ownColumn(const float* in, float* out) {
  __shared__ float history[8][128];
  for (int i = 0; i < 8; ++i) history[i][threadIdx.x] = in[i * 128 + threadIdx.x];
  out[threadIdx.x] = history[threadIdx.x % 8][threadIdx.x];
}

// Small shifts keep each thread at home, but the shift comes from a buffer.
__global__ void shifted(const float* in, const unsigned* shift, float* out) {
  __shared__ float ring[128];
  ring[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = ring[(threadIdx.x + *shift / 100000) % 128];
}

void run(const float* in, const unsigned* shift, float* out) {
  ownElement<<<1, 128>>>(in, out);
  readByOneOther<<<1, 128>>>(in, out);
  ownColumn<<<1, 128>>>(in, out);
  shifted<<<1, 128>>>(in, shift, out);
}
