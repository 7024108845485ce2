__global__ void k(float* d, int width) {
  __shared__ float s[192];
  int t = threadIdx.x, row = t / width, col = t % width;
  s[t] = d[t];
  d[t] = s[row * width + width - 1 - col];
}
void run(float* a, int w) { if (w > 0 && w <= 16 && 192 % w == 0) k<<<1, 192>>>(a, w); }
