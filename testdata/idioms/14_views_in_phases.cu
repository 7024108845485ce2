__global__ void twoPhases(float* data) {
  extern __shared__ char pool[];
  float* samples = reinterpret_cast<float*>(pool);
  int* ranks = reinterpret_cast<int*>(pool + 64);
  samples[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  const bool rising = samples[threadIdx.x ^ 1] > samples[threadIdx.x];
  __syncthreads();
  ranks[threadIdx.x] = rising;
  __syncthreads();
  data[threadIdx.x] = ranks[63 - threadIdx.x];
}

void run(float* data) { twoPhases<<<1, 64, 320>>>(data); }
