__device__ void fill(const float* v) {
  extern __shared__ float values[];
  values[threadIdx.x] = v[threadIdx.x];
}
__device__ int bitsOf(int i) {
  extern __shared__ int bits[];
  return bits[i];  // expect-note: extern-shared-alias
}
__global__ void convert(const float* v, int* out) {
  fill(v);
  __syncthreads();
  out[threadIdx.x] = bitsOf(63 - threadIdx.x);
}
void run(const float* v, int* out) { convert<<<1, 64, 256>>>(v, out); }
