__global__ void onItsLine(float* data) {
  __shared__ float tile[TILE];
  tile[threadIdx.x] = data[threadIdx.x];
  data[threadIdx.x] = tile[TILE - 1 - threadIdx.x];  // NOLINT(shared-race): any value will do
  data[TILE + threadIdx.x] = tile[(threadIdx.x + 64) % TILE];
}

__global__ void onTheLineBefore(float* data) {
  __shared__ float tile[TILE];
  tile[threadIdx.x] = data[threadIdx.x];
  // NOLINTNEXTLINE
  data[threadIdx.x] = tile[TILE - 1 - threadIdx.x];
}

// NOLINTBEGIN(*-race)
__global__ void inABlock(float* data) {
  __shared__ float tile[TILE];
  tile[threadIdx.x] = data[threadIdx.x];
  data[threadIdx.x] = tile[threadIdx.x ^ 1];
}
// NOLINTEND(*-race)
