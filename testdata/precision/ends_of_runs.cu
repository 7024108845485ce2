// Sorted keys have one run for each value, so each counter has one writer.
__global__ void lengths(const unsigned* keys, unsigned* out) {
  __shared__ unsigned digit[256];
  __shared__ unsigned start[16];
  const unsigned t = threadIdx.x;
  digit[t] = keys[t] & 15;
  if (t < 16) start[t] = out[t];
  __syncthreads();
  if (t > 0 && digit[t] != digit[t - 1]) start[digit[t - 1]] = t - start[digit[t - 1]];
  __syncthreads();
  if (t < 16) out[t] = start[t];
}

void run(const unsigned* keys, unsigned* out) { lengths<<<1, 256>>>(keys, out); }
