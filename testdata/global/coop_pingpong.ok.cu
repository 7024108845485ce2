// args: --enable=global-race
#include <cuda_runtime.h>
#include <cstdlib>
#include <cstdint>
#include <cooperative_groups.h>
namespace cg = cooperative_groups;
__global__ void diffuse(float* a, float* b, int n, int steps) {
  cg::grid_group g = cg::this_grid();
  for (int s = 0; s < steps; s++) {
    for (int i = g.thread_rank() + 1; i < n - 1; i += g.size()) b[i] = a[i - 1] + a[i + 1];
    g.sync();
    float* t = a;
    a = b;
    b = t;
  }
}
int main() {
  int n = 100000, steps = 8;
  float* a;
  cudaMalloc(&a, (n) * sizeof(float));
  cudaMemset(a, 0, (n) * sizeof(float));
  float* b;
  cudaMalloc(&b, (n) * sizeof(float));
  cudaMemset(b, 0, (n) * sizeof(float));
  void* args[] = {&a, &b, &n, &steps};
  cudaLaunchCooperativeKernel((void*)diffuse, 32, 256, args);
  return cudaDeviceSynchronize() != cudaSuccess;
}
