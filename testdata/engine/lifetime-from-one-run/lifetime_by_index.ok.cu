// With lag = 3, round 1 reads the row of round 0, which must outlive rotated().
__device__ float delayed(float v, int round, int lag) {
  __shared__ float rows[2][512];
  rows[round & 1][threadIdx.x] = v;
  __syncthreads();
  const float r = rows[(round > 0 && lag == 3 ? round - 1 : round) & 1][511 - threadIdx.x];
  __syncthreads();
  return r;
}
__device__ float rotated(float v) {
  __shared__ float ring[512];
  ring[threadIdx.x] = v;
  __syncthreads();
  const float r = ring[(threadIdx.x + 1) % 512];
  __syncthreads();
  return r;
}
__global__ void mix(float* data, int lag) {
  float v = data[threadIdx.x];
  for (int round = 0; round < 4; ++round) v = rotated(delayed(v, round, lag));
  data[threadIdx.x] = v;
}
void run(float* data, int lag) { mix<<<1, 512>>>(data, lag); }
