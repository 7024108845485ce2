__device__ int slotOf(int thread);
__global__ void scatter(float* v) {
  __shared__ float s[64];
  s[slotOf(threadIdx.x) & 1] += v[threadIdx.x];  // expect-note: shared-race
  __syncthreads();
  v[threadIdx.x] = s[0];
}
void run(float* v) { scatter<<<1, 64>>>(v); }
