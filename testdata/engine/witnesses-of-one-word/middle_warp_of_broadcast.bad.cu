// All three warps read the scale. Only the first and the last meet before it is overwritten.
__global__ void rescale(float* data) {
  __shared__ float scale;
  const unsigned t = threadIdx.x;
  if (t == 0) scale = data[0];
  __syncthreads();
  const float v = scale;
  if (t / 32 != 1) asm volatile("bar.sync 1, 64;" ::: "memory");
  if (t == 0) scale = v + 1;  // expect: shared-race
  __syncthreads();
  data[1 + t] = v * scale;
}
void run(float* data) { rescale<<<1, 96>>>(data); }
