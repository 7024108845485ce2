__device__ void copyAsync(float* to, const float* from) {
  const unsigned address = __cvta_generic_to_shared(to);
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(address), "l"(from));
}

__global__ void refill(float* v) {
  __shared__ float s[64];
  s[threadIdx.x] = 1;
  __syncthreads();
  v[threadIdx.x] = s[63 - threadIdx.x];
  copyAsync(&s[threadIdx.x], v + 64 + threadIdx.x);
  asm volatile("cp.async.wait_all;");
}

__global__ void readEarly(float* v) {
  __shared__ float s[64];
  copyAsync(&s[threadIdx.x], v + threadIdx.x);
  v[threadIdx.x + 64] = s[threadIdx.x];
  asm volatile("cp.async.wait_all;");
}

__global__ void twoExchanges(float* v) {
  __shared__ float a[32], b[32];
  a[threadIdx.x] = v[threadIdx.x];
  v[threadIdx.x] = a[threadIdx.x ^ 1];
  __syncthreads();
  b[threadIdx.x] = v[threadIdx.x];
  v[threadIdx.x] = b[threadIdx.x ^ 2];
}

__global__ void unlaunched(float* v) {
  __shared__ float s[256];
  s[threadIdx.x] = v[threadIdx.x];
  v[threadIdx.x] = s[255 - threadIdx.x];
}

__global__ void leavesEarly(float* v) {
  if (threadIdx.x > 40) return;
  __syncthreads();
}

void run(float* v) {
  refill<<<1, 64>>>(v);
  readEarly<<<1, 64>>>(v);
  twoExchanges<<<1, 32>>>(v);
  leavesEarly<<<1, 64>>>(v);
}
