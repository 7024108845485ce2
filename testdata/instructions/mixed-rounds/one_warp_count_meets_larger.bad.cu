// Warp 0 counts 32 threads at barrier 1 while warps 2 and 3 count 64 there.
__global__ void roles(float* data) {
  __shared__ float tile[128];
  const int t = threadIdx.x;
  tile[t] = data[t];
  if (t < 32) {
    asm volatile("bar.sync 1, 32;" ::: "memory");  // expect: barrier-misuse
    data[t] = tile[t ^ 1];
  } else if (t >= 64) {
    asm volatile("bar.sync 1, 64;" ::: "memory");  // expect: barrier-misuse
    data[t] = tile[t ^ 32];
  }
}
void run(float* data) { roles<<<1, 128>>>(data); }
