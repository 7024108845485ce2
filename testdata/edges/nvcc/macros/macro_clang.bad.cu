#if defined(__clang__) && defined(__CUDA__)
#define SYNC() __syncthreads()
#else
#define SYNC() __threadfence_block()
#endif
__global__ void k(int *o) { __shared__ int s[128]; int t=threadIdx.x;
 s[t]=t;  // expect: shared-race
 SYNC();
 o[t]=s[127-t]; }  // expect: shared-race
void run(int*o){k<<<1,128>>>(o);}
