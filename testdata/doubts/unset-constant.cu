__constant__ int slotOf[64];

__global__ void scatter(const float* in, float* out) {
  __shared__ float slots[64];
  slots[slotOf[threadIdx.x]] += in[threadIdx.x];  // expect-note: shared-race
  __syncthreads();
  out[threadIdx.x] = slots[threadIdx.x];
}

void run(const float* in, float* out) { scatter<<<1, 64>>>(in, out); }
