#include "mirror.cuh"

__global__ void viaHeader(float* data) { data[threadIdx.x] = mirror(data[threadIdx.x]); }

__global__ void first(float* data) {
  __shared__ float tile[TILE];
  tile[threadIdx.x] = data[threadIdx.x];
  data[threadIdx.x] = tile[TILE - 1 - threadIdx.x];
}

__global__ void second(float* data) {
  __shared__ float tile[TILE];
  tile[threadIdx.x] = data[threadIdx.x];
  data[threadIdx.x] = tile[TILE - 1 - threadIdx.x];
}

__global__ void wide(float* data) {
  __shared__ float tile[TILE];
  tile[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = tile[0];
}
