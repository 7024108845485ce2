__global__ void acrossWarps(float* data) {
  __shared__ float tile[TILE];
  tile[threadIdx.x] = data[threadIdx.x];
  data[threadIdx.x] = tile[TILE - 1 - threadIdx.x];
}

__global__ void withinAWarp(float* data) {
  __shared__ float tile[TILE];
  tile[threadIdx.x] = data[threadIdx.x];
  data[threadIdx.x] = tile[threadIdx.x ^ 1];
}
