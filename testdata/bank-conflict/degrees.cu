// args: --enable=bank-conflict
// One warp makes one patterned access in each kernel. The counts are Nsight Compute's for that access, on an H200;
// the rule's page has the command. tests/end_to_end/performance_test.cpp compares the degrees with them.

template <typename T, int N>
__device__ void fill(T (&tile)[N], const T* in) {
  for (int i = threadIdx.x; i < N; i += 32) tile[i] = in[i];
  __syncthreads();
}

// measured: 2 wavefronts, 1 conflicts
__global__ void floatStride2(float* data) {
  __shared__ float tile[1024];
  fill(tile, data);
  data[threadIdx.x] = tile[threadIdx.x * 2];
}

// measured: 1 wavefronts, 0 conflicts
__global__ void floatStride3(float* data) {
  __shared__ float tile[1024];
  fill(tile, data);
  data[threadIdx.x] = tile[threadIdx.x * 3];
}

// measured: 4 wavefronts, 3 conflicts
__global__ void floatStride12(float* data) {
  __shared__ float tile[1024];
  fill(tile, data);
  data[threadIdx.x] = tile[threadIdx.x * 12];
}

// measured: 32 wavefronts, 31 conflicts
__global__ void floatStride32(float* data) {
  __shared__ float tile[1024];
  fill(tile, data);
  data[threadIdx.x] = tile[threadIdx.x * 32];  // expect-note: bank-conflict
}

// measured: 4 wavefronts, 3 conflicts
__global__ void floatBroadcast(float* data) {
  __shared__ float tile[1024];
  fill(tile, data);
  data[threadIdx.x] = tile[threadIdx.x / 8 * 32];
}

// measured: 2 wavefronts, 0 conflicts
__global__ void doubleStride1(double* data) {
  __shared__ double tile[1024];
  fill(tile, data);
  data[threadIdx.x] = tile[threadIdx.x];
}

// measured: 4 wavefronts, 2 conflicts
__global__ void doubleStride2(double* data) {
  __shared__ double tile[1024];
  fill(tile, data);
  data[threadIdx.x] = tile[threadIdx.x * 2];
}

// measured: 32 wavefronts, 30 conflicts
__global__ void doubleStride16(double* data) {
  __shared__ double tile[1024];
  fill(tile, data);
  data[threadIdx.x] = tile[threadIdx.x * 16];
}

// measured: 4 wavefronts, 2 conflicts
__global__ void doubleHalvesInterleaved(double* data) {
  __shared__ double tile[1024];
  fill(tile, data);
  data[threadIdx.x] = tile[threadIdx.x % 16 * 2 + threadIdx.x / 16];
}

// measured: 4 wavefronts, 2 conflicts
__global__ void doubleHalvesTransposed(double* data) {
  __shared__ double tile[1024];
  fill(tile, data);
  data[threadIdx.x] = tile[threadIdx.x % 2 * 16 + threadIdx.x / 2];
}

// measured: 2 wavefronts, 1 conflicts
__global__ void doublePairs(double* data) {
  __shared__ double tile[1024];
  fill(tile, data);
  data[threadIdx.x] = tile[threadIdx.x / 2 * 2];
}

// measured: 2 wavefronts, 1 conflicts
__global__ void doubleTwoRows(double* data) {
  __shared__ double tile[1024];
  fill(tile, data);
  data[threadIdx.x] = tile[threadIdx.x % 2 * 16];
}

// measured: 4 wavefronts, 0 conflicts
__global__ void vectorStride1(float4* data) {
  __shared__ float4 tile[1024];
  fill(tile, data);
  data[threadIdx.x] = tile[threadIdx.x];
}

// measured: 8 wavefronts, 4 conflicts
__global__ void vectorStride2(float4* data) {
  __shared__ float4 tile[1024];
  fill(tile, data);
  data[threadIdx.x] = tile[threadIdx.x * 2];
}

// measured: 4 wavefronts, 0 conflicts
__global__ void vectorStride3(float4* data) {
  __shared__ float4 tile[1024];
  fill(tile, data);
  data[threadIdx.x] = tile[threadIdx.x * 3];
}

// measured: 32 wavefronts, 28 conflicts
__global__ void vectorStride8(float4* data) {
  __shared__ float4 tile[1024];
  fill(tile, data);
  data[threadIdx.x] = tile[threadIdx.x * 8];
}

// measured: 16 wavefronts, 12 conflicts
__global__ void vectorQuartersInterleaved(float4* data) {
  __shared__ float4 tile[1024];
  fill(tile, data);
  data[threadIdx.x] = tile[threadIdx.x % 8 * 4 + threadIdx.x / 8];
}

// measured: 4 wavefronts, 2 conflicts
__global__ void vectorPairs(float4* data) {
  __shared__ float4 tile[1024];
  fill(tile, data);
  data[threadIdx.x] = tile[threadIdx.x / 2 * 2];
}

// measured: 4 wavefronts, 2 conflicts
__global__ void vectorTwoRows(float4* data) {
  __shared__ float4 tile[1024];
  fill(tile, data);
  data[threadIdx.x] = tile[threadIdx.x % 2 * 8];
}

// measured: 8 wavefronts, 7 conflicts
__global__ void floatStoreStride8(float* data) {
  __shared__ float tile[1024];
  tile[threadIdx.x * 8] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = tile[0];
}

// measured: 8 wavefronts, 6 conflicts
__global__ void doubleStoreStride4(double* data) {
  __shared__ double tile[1024];
  tile[threadIdx.x * 4] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = tile[0];
}

// measured: 16 wavefronts, 12 conflicts
__global__ void vectorStoreStride4(float4* data) {
  __shared__ float4 tile[1024];
  tile[threadIdx.x * 4] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = tile[0];
}

int main() {
  void* data;
  cudaMalloc(&data, 1024 * sizeof(float4));
  floatStride2<<<1, 32>>>(static_cast<float*>(data));
  floatStride3<<<1, 32>>>(static_cast<float*>(data));
  floatStride12<<<1, 32>>>(static_cast<float*>(data));
  floatStride32<<<1, 32>>>(static_cast<float*>(data));
  floatBroadcast<<<1, 32>>>(static_cast<float*>(data));
  doubleStride1<<<1, 32>>>(static_cast<double*>(data));
  doubleStride2<<<1, 32>>>(static_cast<double*>(data));
  doubleStride16<<<1, 32>>>(static_cast<double*>(data));
  doubleHalvesInterleaved<<<1, 32>>>(static_cast<double*>(data));
  doubleHalvesTransposed<<<1, 32>>>(static_cast<double*>(data));
  doublePairs<<<1, 32>>>(static_cast<double*>(data));
  doubleTwoRows<<<1, 32>>>(static_cast<double*>(data));
  vectorStride1<<<1, 32>>>(static_cast<float4*>(data));
  vectorStride2<<<1, 32>>>(static_cast<float4*>(data));
  vectorStride3<<<1, 32>>>(static_cast<float4*>(data));
  vectorStride8<<<1, 32>>>(static_cast<float4*>(data));
  vectorQuartersInterleaved<<<1, 32>>>(static_cast<float4*>(data));
  vectorPairs<<<1, 32>>>(static_cast<float4*>(data));
  vectorTwoRows<<<1, 32>>>(static_cast<float4*>(data));
  floatStoreStride8<<<1, 32>>>(static_cast<float*>(data));
  doubleStoreStride4<<<1, 32>>>(static_cast<double*>(data));
  vectorStoreStride4<<<1, 32>>>(static_cast<float4*>(data));
  return cudaDeviceSynchronize();
}
