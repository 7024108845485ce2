__global__ void total(const float* x, float* sum) {
  float v = x[threadIdx.x];
  for (int gap = 16; gap > 0; gap /= 2) v += __shfl_xor_sync(0xffffffff, v, gap);  // expect: warp-mask
  if (threadIdx.x == 0) *sum = v;
}

void run(const float* x, float* sum) { total<<<1, 16>>>(x, sum); }
