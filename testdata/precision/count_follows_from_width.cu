// Callers derive runs from width, so that only the elements with a writer are used.
__global__ void guardedRead(const float* in, float* out, int width, int runs) {
  __shared__ float first[128];
  if (width > 0 && threadIdx.x % width == 0) first[threadIdx.x / width] = in[threadIdx.x];
  __syncthreads();
  if (threadIdx.x < runs) out[threadIdx.x] = first[threadIdx.x];
}

__global__ void guardedUse(const float* in, float* out, int width, int runs) {
  __shared__ float first[128];
  if (width > 0 && threadIdx.x % width == 0) first[threadIdx.x / width] = in[threadIdx.x];
  __syncthreads();
  const float value = first[threadIdx.x];
  if (threadIdx.x < runs) out[threadIdx.x] = value;
}

__global__ void unguarded(const float* in, float* out, int width) {
  __shared__ float first[128];
  if (width > 0 && threadIdx.x % width == 0) first[threadIdx.x / width] = in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = first[threadIdx.x];  // expect: uninitialized-shared
}

void run(const float* in, float* out, int width, int runs) {
  guardedRead<<<1, 128>>>(in, out, width, runs);
  guardedUse<<<1, 128>>>(in, out, width, runs);
  unguarded<<<1, 128>>>(in, out, width);
}
