// args: --enable=global-race
#include <cuda_runtime.h>
#include <cstdlib>
#include <cstdint>
__global__ void sums(const int* key, const float* v, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  if (i > 0 && key[i - 1] == key[i]) return;
  float s = 0;
  for (int j = i; j < n && key[j] == key[i]; j++) s += v[j];
  out[key[i]] += s;
}
void launch(const int* sorted, const float* v, float* o, int n) {
  sums<<<(n + 255) / 256, 256>>>(sorted, v, o, n);
}
