__global__ void k(float* d) {
  __shared__ float s[16][16];
  s[threadIdx.y][threadIdx.x] = d[threadIdx.y * blockDim.x + threadIdx.x];
  d[threadIdx.y * blockDim.x + threadIdx.x] = s[threadIdx.y][blockDim.x - 1 - threadIdx.x];
}
void run(float* a, int w) { if (w >= 1 && w <= 16) k<<<1, dim3(w, 16)>>>(a); }
