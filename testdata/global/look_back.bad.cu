// args: --enable=global-race
#include <cuda_runtime.h>
#include <cstdlib>
#include <cstdint>
__global__ void scan(const int* part, volatile int* agg, volatile int* incl, int* state, int* ticket,
                     int* out) {
  if (threadIdx.x) return;
  int b = atomicAdd(ticket, 1), mine = part[b], run = 0;
  agg[b] = mine;
  __threadfence();
  atomicExch(&state[b], 1);
  for (int p = b - 1; p >= 0; p--) {
    int s;
    while ((s = atomicAdd(&state[p], 0)) == 0) {
    }
    __threadfence();
    if (s == 2) {
      run += incl[p];  // expect: global-race
      break;
    }
    run += agg[p];
  }
  incl[b] = run + mine;  // expect: global-race

  atomicExch(&state[b], 2);
  out[b] = run;
}
int main() {
  int* p;
  cudaMalloc(&p, (64) * sizeof(int));
  cudaMemset(p, 0, (64) * sizeof(int));
  int* a;
  cudaMalloc(&a, (64) * sizeof(int));
  cudaMemset(a, 0, (64) * sizeof(int));
  int* i;
  cudaMalloc(&i, (64) * sizeof(int));
  cudaMemset(i, 0, (64) * sizeof(int));
  int* s;
  cudaMalloc(&s, (64) * sizeof(int));
  cudaMemset(s, 0, (64) * sizeof(int));
  int* t;
  cudaMalloc(&t, (1) * sizeof(int));
  cudaMemset(t, 0, (1) * sizeof(int));
  int* o;
  cudaMalloc(&o, (64) * sizeof(int));
  cudaMemset(o, 0, (64) * sizeof(int));
  scan<<<64, 32>>>(p, a, i, s, t, o);
  return cudaDeviceSynchronize() != cudaSuccess;
}
