// args: --enable=redundant-barrier
__global__ void twiceInARow(float* data) {
  __shared__ float tile[128];
  tile[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  __syncthreads();  // expect-note: redundant-barrier
  data[threadIdx.x] = tile[127 - threadIdx.x];
}

__global__ void atBothEnds(float* data) {
  __shared__ float tile[128];
  __syncthreads();  // expect-note: redundant-barrier
  tile[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = tile[127 - threadIdx.x];
  __syncthreads();  // expect-note: redundant-barrier
}

__global__ void betweenTwoArrays(float* data) {
  __shared__ float left[128], right[128];
  left[threadIdx.x] = data[threadIdx.x];
  right[threadIdx.x] = data[threadIdx.x + 128];
  __syncthreads();
  const float first = left[127 - threadIdx.x];
  __syncthreads();  // expect-note: redundant-barrier
  data[threadIdx.x] = first + right[127 - threadIdx.x];
}

__global__ void beforeTheNextIteration(const float* in, float* out, int tiles) {
  __shared__ float tile[128];
  float sum = 0;
  for (int i = 0; i < tiles; ++i) {
    tile[threadIdx.x] = in[i * 128 + threadIdx.x];
    __syncthreads();
    sum += tile[127 - threadIdx.x];
    __syncthreads();
  }
  out[threadIdx.x] = sum;
}

__global__ void forGlobalMemory(float* scratch, float* out) {
  scratch[threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = scratch[127 - threadIdx.x];
}

__global__ void afterAnOptionalBarrier(float* data, bool early) {
  __shared__ float tile[128];
  tile[threadIdx.x] = data[threadIdx.x];
  if (early) {
    __syncthreads();
    data[threadIdx.x + 128] = tile[0];
  }
  __syncthreads();
  data[threadIdx.x] = tile[127 - threadIdx.x];
}

__global__ void votes(int* out) { out[threadIdx.x] = __syncthreads_count(threadIdx.x % 3 == 0); }

// Its other callers may need the barrier.
__device__ void settle() { __syncthreads(); }

__global__ void callsAHelper(float* data) {
  settle();
  data[threadIdx.x] = 0;
}

void run(float* data, float* out, int* counts, int tiles, bool early) {
  twiceInARow<<<1, 128>>>(data);
  atBothEnds<<<1, 128>>>(data);
  betweenTwoArrays<<<1, 128>>>(data);
  beforeTheNextIteration<<<1, 128>>>(data, out, tiles);
  forGlobalMemory<<<1, 128>>>(data, out);
  afterAnOptionalBarrier<<<1, 128>>>(data, early);
  votes<<<1, 128>>>(counts);
  callsAHelper<<<1, 128>>>(data);
}
