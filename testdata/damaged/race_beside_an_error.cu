__global__ void reverse(float* data) {
  __shared__ float slots[64];
  slots[threadIdx.x] = data[threadIdx.x];
  const float scale = kScale;
  data[threadIdx.x] = scale * slots[63 - threadIdx.x];  // expect: shared-race
}

__global__ void whole(float* data) { data[threadIdx.x] = 0; }
