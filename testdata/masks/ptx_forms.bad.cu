__global__ void lowest(const int* x, int* out) {
  int low = x[threadIdx.x];
  if (threadIdx.x < 8) asm("redux.sync.min.s32 %0, %0, 0xffffffff;" : "+r"(low));  // expect: warp-mask
  __syncthreads();
  out[threadIdx.x] = low;
}

__global__ void agree(const int* x, int* out) {
  int same = 0;
  __match_all_sync(0xffff, x[threadIdx.x], &same);  // expect: warp-mask
  out[threadIdx.x] = same;
}

__global__ void alike(const int* x, int* out) {
  out[threadIdx.x] = __uni_sync(0xff, x[threadIdx.x]);  // expect: warp-mask
}

void run(const int* x, int* out) {
  lowest<<<1, 32>>>(x, out);
  agree<<<1, 32>>>(x, out);
  alike<<<1, 32>>>(x, out);
}
