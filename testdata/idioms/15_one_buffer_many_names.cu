template <class T>
__device__ T* dynamicBuffer() {
  extern __shared__ char bytes[];
  return reinterpret_cast<T*>(bytes);
}

__device__ void foldInPlace() {
  float* work = dynamicBuffer<float>();
  if (threadIdx.x < 32) work[threadIdx.x] += work[threadIdx.x + 32];
  __syncthreads();
}

__global__ void fold(float* data) {
  float* staged = dynamicBuffer<float>();
  staged[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  foldInPlace();
  data[threadIdx.x] = staged[threadIdx.x % 32];
}

void run(float* data) { fold<<<1, 64, 256>>>(data); }
