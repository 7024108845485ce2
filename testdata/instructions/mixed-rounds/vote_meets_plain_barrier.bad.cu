// PTX: barrier.red must not be mixed with barrier.sync or barrier.arrive on one active barrier.
__global__ void roles(float* data) {
  __shared__ float tile[128];
  const int t = threadIdx.x;
  unsigned votes = 0;
  tile[t] = data[t];
  if (t < 64)
    asm volatile("barrier.red.popc.u32 %0, 1, 128, 1;" : "=r"(votes)::"memory");  // expect: barrier-misuse
  else
    asm volatile("barrier.sync 1, 128;" ::: "memory");  // expect: barrier-misuse
  data[t] = tile[127 - t] + votes;
}
void run(float* data) { roles<<<1, 128>>>(data); }
