#include <nv/target>
__host__ __device__ inline int threads(){ NV_IF_ELSE_TARGET(NV_IS_DEVICE,(return 128;),(return 256;)) }
__global__ void k(int *o) { __shared__ int s[128]; int t=threadIdx.x;
 s[t%128]=t;  // expect: shared-race
 __syncthreads(); o[t]=s[0]; }
void run(int*o){k<<<1,threads()>>>(o);}
