template <int Shift>
__global__ void rotate(float* v) {
  __shared__ float s[1024];
  s[threadIdx.x] = v[threadIdx.x];
  v[threadIdx.x] = s[(threadIdx.x + Shift + 33) % blockDim.x];  // expect-note: shared-race
}
