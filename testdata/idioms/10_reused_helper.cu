__device__ float share(float value, float* slot, bool again) {
  if (threadIdx.x == 0) *slot = value;
  __syncthreads();
  value = *slot;
  if (again) __syncthreads();
  return value;
}

__global__ void normalise(float* data) {
  __shared__ float slots[2];
  float x = data[threadIdx.x];
  x -= share(x, slots, true);
  x *= share(x, slots, false);
  x += share(x, slots + 1, false);
  __syncthreads();
  data[threadIdx.x] = x / share(x, slots + 1, false);
}
