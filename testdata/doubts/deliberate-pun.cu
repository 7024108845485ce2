__global__ void convert(const float* v, int* out) {
  extern __shared__ float values[];
  extern __shared__ int bits[];  // expect: extern-shared-alias
  values[threadIdx.x] = v[threadIdx.x];
  out[threadIdx.x] = bits[threadIdx.x];  // expect: extern-shared-alias
}
void run(const float* v, int* out) { convert<<<1, 64, 256>>>(v, out); }
