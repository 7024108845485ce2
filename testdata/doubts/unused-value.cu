__global__ void differences(float* v) {
  __shared__ float s[65];
  s[threadIdx.x] = v[threadIdx.x];
  __syncwarp();
  const float next = s[threadIdx.x + 1];  // expect-note: shared-race
  if (threadIdx.x % 32 != 31) v[threadIdx.x] = next;
}
void run(float* v) { differences<<<1, 64>>>(v); }
