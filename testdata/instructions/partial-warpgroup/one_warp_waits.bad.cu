// Only the first warp of a warpgroup waits for its products.
// args: -- -arch=sm_90a
__global__ void drain(float* out) {
  asm volatile("wgmma.commit_group.sync.aligned;");
  if (threadIdx.x < 32) asm volatile("wgmma.wait_group.sync.aligned 0;");  // expect: warp-mask
  __syncthreads();
  out[threadIdx.x] = 0;
}

void run(float* out) { drain<<<1, 128>>>(out); }
