// args: --enable=global-race
#include <cuda_runtime.h>
#include <cstdlib>
#include <cstdint>
#include <utility>
__global__ void step(const float* a, float* b, int w, int h) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 1 || y < 1 || x >= w - 1 || y >= h - 1) return;
  b[y * w + x] = .25f * (a[y * w + x - 1] + a[y * w + x + 1] + a[(y - 1) * w + x] +  // expect: global-race
                         a[(y + 1) * w + x]);
}
int main(int argc, char** argv) {
  int w = atoi(argv[1]), h = atoi(argv[2]);
  float* a;
  cudaMalloc(&a, (w * h) * sizeof(float));
  cudaMemset(a, 0, (w * h) * sizeof(float));
  float* b;
  cudaMalloc(&b, (w * h) * sizeof(float));
  cudaMemset(b, 0, (w * h) * sizeof(float));
  for (int t = 0; t < 100; t++) {
    step<<<dim3((w + 15) / 16, (h + 15) / 16), dim3(16, 16)>>>(a, b, w, h);
    a = b;
  }
  return cudaDeviceSynchronize() != cudaSuccess;
}
