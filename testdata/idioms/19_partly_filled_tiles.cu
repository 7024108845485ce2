__device__ void put(float& slot, float value) { slot = value; }

__global__ void pairSums(const float* in, float* out, int n) {
  __shared__ float tile[128];
  __shared__ float negated[128];
  const int i = blockIdx.x * 128 + threadIdx.x;
  if (i < n) put(tile[threadIdx.x], in[i]);
  const unsigned address = __cvta_generic_to_shared(&negated[threadIdx.x]);
  asm volatile("st.shared.f32 [%0], %1;" ::"r"(address), "f"(i < n ? -in[i] : 0));
  __syncthreads();
  const float partner = tile[threadIdx.x ^ 1];
  if ((i | 1) < n) out[i] = partner + negated[threadIdx.x ^ 2];
}

void run(const float* in, float* out, int n) { pairSums<<<(n + 127) / 128, 128>>>(in, out, n); }
