#define UNROLL #pragma unroll

__global__ void mirror(float* data) {
  __shared__ float tile[128];
  UNROLL
  for (int i = 0; i < 2; ++i) tile[64 * i + threadIdx.x] = data[64 * i + threadIdx.x];
  data[threadIdx.x] = tile[127 - threadIdx.x];  // expect: shared-race
}

void run(float* data) { mirror<<<1, 64>>>(data); }
