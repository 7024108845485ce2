// What a device function is given need not be global memory.
__device__ void borrow(float** scratch) {
  __shared__ float s[256];
  *scratch = s;
  s[threadIdx.x] = 0;
}
