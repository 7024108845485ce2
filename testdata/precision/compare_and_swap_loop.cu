__device__ void raiseTo(float* slot, float value) {
  int* word = reinterpret_cast<int*>(slot);
  int seen = *word, expected;
  do {
    expected = seen;
    seen = atomicCAS(word, expected, __float_as_int(fmaxf(value, __int_as_float(expected))));
  } while (seen != expected);
}

__global__ void largest(float* data) {
  __shared__ float best;
  if (threadIdx.x == 0) best = 0;
  __syncthreads();
  raiseTo(&best, data[threadIdx.x]);
  __syncthreads();
  data[threadIdx.x] = best;
}
