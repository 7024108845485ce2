constexpr int kThreads = 512;

template <typename T>
__device__ T mirrored(T value) {
  __shared__ T slots[kThreads];
  slots[threadIdx.x] = value;
  __syncthreads();
  return slots[kThreads - 1 - threadIdx.x];
}

__global__ void mirrorBoth(float* weights, int* keys) {
  weights[threadIdx.x] = mirrored(weights[threadIdx.x]);
  keys[threadIdx.x] = mirrored(keys[threadIdx.x]);
}

void run(float* weights, int* keys) { mirrorBoth<<<1, kThreads>>>(weights, keys); }
