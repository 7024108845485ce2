#include <cuda_runtime.h>
#define FULL 0xffffffffu
struct W {
  float mean, m2, n;
};
template <class T>
__device__ T down(T v, int o) {
  int w[sizeof(T) / 4];
  memcpy(w, &v, sizeof(T));
  for (int j = 0; j < sizeof(T) / 4; j++) w[j] = __shfl_down_sync(FULL, w[j], o);
  memcpy(&v, w, sizeof(T));
  return v;
}
__global__ void k(const float* x, float* y) {
  W a{x[blockIdx.x * blockDim.x + threadIdx.x], 0, 1};
  for (int o = 16; o; o /= 2) {
    W b = down(a, o);
    float n = a.n + b.n, d = b.mean - a.mean;
    a = W{a.mean + d * b.n / n, a.m2 + b.m2 + d * d * a.n * b.n / n, n};
  }
  if (threadIdx.x % 32 == 0) y[blockIdx.x * 2 + threadIdx.x / 32] = a.m2;
}
template <class T>
T* buf() {
  T* p;
  cudaMallocManaged(&p, sizeof(T) << 20);
  return p;
}
int main() {
  k<<<2, 64>>>(buf<float>(), buf<float>());
  return cudaDeviceSynchronize();
}
