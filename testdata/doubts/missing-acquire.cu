// args: --enable=global-race
__device__ unsigned finished;

__global__ void total(float* parts, float* sum) {
  parts[blockIdx.x] = blockIdx.x;
  __threadfence();
  if (atomicAdd(&finished, 1) == gridDim.x - 1) *sum = parts[0] + parts[1];  // expect: global-race
}

void run(float* parts, float* sum) { total<<<2, 1>>>(parts, sum); }
