__global__ void weigh(const float* in, double* out) {
  extern __shared__ float values[];
  double* weights = reinterpret_cast<double*>(values + blockDim.x);
  values[threadIdx.x] = in[threadIdx.x];
  weights[threadIdx.x] = 0.5 * threadIdx.x;  // expect-note: misaligned-shared
  __syncthreads();
  out[threadIdx.x] = values[0] * weights[0];
}
