__global__ void locate(const float* v, int* out) {
  __shared__ int found;
  if (v[threadIdx.x] > 0) found = threadIdx.x;  // expect-note: shared-race
  __syncthreads();
  *out = found;
}
void run(const float* v, int* out) { locate<<<1, 64>>>(v, out); }
