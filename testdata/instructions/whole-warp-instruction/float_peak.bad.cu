// Takes the largest of 20 floats with redux.sync.
// args: -- -gencode arch=compute_100a,code=sm_100a
__global__ void peak(const float* in, float* out) {
  __shared__ float best;
  if (threadIdx.x < 20) {
    float top;
    const unsigned lanes = 0xffffffff;
    asm volatile("redux.sync.max.f32 %0, %1, %2;" : "=f"(top) : "f"(in[threadIdx.x]), "r"(lanes)); // expect: warp-mask
    if (threadIdx.x == 0) best = top;
  }
  __syncthreads();
  out[threadIdx.x] = in[threadIdx.x] / best;
}

void run(const float* in, float* out) { peak<<<1, 64>>>(in, out); }
