__global__ void ragged(float* data, int n) {
  __shared__ float tile[64];
  for (int i = threadIdx.x; i < n; i += 64) {
    tile[threadIdx.x] = data[i];
    __syncthreads();
    data[i] = tile[0];
    __syncthreads();
  }
}

__global__ void leaveEarly(float* data) {
  __shared__ float tile[64];
  float value = data[threadIdx.x];
  for (int round = 0; round < 8; ++round) {
    tile[threadIdx.x] = value;
    __syncthreads();
    const float next = tile[threadIdx.x ^ 1];
    __syncthreads();
    if (round > threadIdx.x) break;
    if (round % 2 == 0) continue;
    value += next;
  }
  data[threadIdx.x] = value;
}

__device__ void shift(float* data, int n) {
  __shared__ float tile[64];
  if (threadIdx.x >= n) return;
  tile[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = tile[threadIdx.x / 2];
}

__global__ void shiftAndMark(float* data, int n) {
  shift(data, n);
  data[64 + threadIdx.x] = 1;
}

void run(float* data) {
  ragged<<<1, 64>>>(data, 100);
  leaveEarly<<<1, 64>>>(data);
  shiftAndMark<<<1, 64>>>(data, 40);
}
