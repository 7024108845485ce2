__device__ void store(float* to, float value) {
  const unsigned address = __cvta_generic_to_shared(to);
  asm volatile("st.shared.f32 [%0], %1;" ::"r"(address), "f"(value));  // NOLINT(shared-race): any winner will do
}

__global__ void pickAny(float* v) {
  __shared__ float winner;
  store(&winner, v[threadIdx.x]);
  __syncthreads();
  v[threadIdx.x] = winner;
}

void runPickAny(float* v) { pickAny<<<1, 64>>>(v); }
