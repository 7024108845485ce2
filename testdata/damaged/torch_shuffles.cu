#include <ATen/cuda/DeviceUtils.cuh>
#include <ATen/cuda/NumericLimits.cuh>

__global__ void largest(const float* in, float* out, int n) {
  __shared__ float partial[2];
  float value = threadIdx.x < n ? in[threadIdx.x] : at::numeric_limits<float>::lower_bound();
  for (int step = 16; step > 0; step /= 2) value = fmaxf(value, WARP_SHFL_DOWN(value, step));
  if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = value;
  if (threadIdx.x == 0) *out = fmaxf(partial[0], partial[1]);  // expect: shared-race
}

void run(const float* in, float* out, int n) { largest<<<1, 64>>>(in, out, n); }
