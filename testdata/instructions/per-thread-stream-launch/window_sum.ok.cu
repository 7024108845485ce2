// Sums neighbours in a dynamic buffer, launched by cudaLaunchKernel in a build with per-thread streams.
// args: -- -arch=sm_90a --default-stream per-thread
#include <cuda_runtime.h>
#include <stddef.h>

__global__ void window_sum(const float* in, float* out) {
  extern __shared__ float line[];
  line[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = line[threadIdx.x] + line[threadIdx.x ^ 1];
}

void run(const float* in, float* out) {
  void* arguments[] = {&in, &out};
  const size_t bytes = 256 * sizeof(float);
  cudaLaunchKernel(reinterpret_cast<void*>(window_sum), dim3(1), dim3(256), arguments, bytes, nullptr);
}
