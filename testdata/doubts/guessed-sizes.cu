template <int Rows>
__global__ void clear(float* v) {
  __shared__ float s[Rows][65536];  // expect-note: shared-limit
  s[0][threadIdx.x] = v[threadIdx.x];
  v[threadIdx.x] = s[0][threadIdx.x];
}
