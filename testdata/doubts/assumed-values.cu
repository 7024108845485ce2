__global__ void reverse(float* v) {
  __shared__ float s[1024];
  s[threadIdx.x] = v[threadIdx.x];
  v[threadIdx.x] = s[blockDim.x - 1 - threadIdx.x];  // expect: shared-race
}
