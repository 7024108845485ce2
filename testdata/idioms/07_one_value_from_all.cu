__global__ void anyNegative(const float* in, float scale, float* out) {
  __shared__ int found;
  __shared__ float factor;
  found = 0;
  factor = scale * 2;
  out[threadIdx.x] = factor;
  __syncthreads();
  if (in[threadIdx.x] < 0) found = 1;
  __syncthreads();
  if (found) out[threadIdx.x] = 0;
}
