template <int Rows>
__global__ void clear(float* v) {  // expect-note: shared-limit
  __shared__ float s[Rows][65536];
  s[0][threadIdx.x] = v[threadIdx.x];
  v[threadIdx.x] = s[0][threadIdx.x];
}
