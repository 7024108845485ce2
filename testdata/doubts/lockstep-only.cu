__global__ void halves(float* v) {
  __shared__ volatile float s[80];
  s[threadIdx.x] = v[threadIdx.x];
  const float upper = s[threadIdx.x + 16];  // expect: shared-race
  if (threadIdx.x % 32 < 16) v[threadIdx.x] += upper;
}
void run(float* v) { halves<<<1, 64>>>(v); }
