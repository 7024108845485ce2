// args: -- -gencode arch=compute_90a,code=sm_90a
// Only one warp of the producers' warpgroup gives up its registers.
__global__ void __launch_bounds__(384, 1) roles(float* data) {
  __shared__ float tile[384];
  const int t = threadIdx.x;
  if (t < 32) asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");  // expect: warp-mask
  else if (t >= 128) asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
  tile[t] = data[t];
  __syncthreads();
  data[t] = tile[383 - t];
}
void run(float* data) { roles<<<1, 384>>>(data); }
