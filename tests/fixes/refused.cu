// The barrier would have to go inside the macro.
#define MIRROR(data)                            \
  do {                                          \
    tile[threadIdx.x] = data[threadIdx.x];      \
    data[threadIdx.x] = tile[63 - threadIdx.x]; \
  } while (0)

__global__ void __launch_bounds__(64) inMacro(float* data) {
  __shared__ float tile[64];
  MIRROR(data);
}

// A barrier in the loop would order the stores, and still lose one of them.
__global__ void __launch_bounds__(64) wrongIndex(float* data) {
  __shared__ float tile[128];
  for (int row = 0; row < 2; ++row) tile[row * 32 + threadIdx.x] = data[row * 64 + threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = tile[threadIdx.x];
}

// No atomic multiplies.
__global__ void __launch_bounds__(64) product(float* data) {
  __shared__ float total;
  if (threadIdx.x == 0) total = 1;
  __syncthreads();
  total *= data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = total;
}
