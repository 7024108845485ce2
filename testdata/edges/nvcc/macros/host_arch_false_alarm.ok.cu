#include <nv/target>
__host__ __device__ inline int workers(){ NV_IF_ELSE_TARGET(NV_IS_DEVICE,(return 256;),(return 128;)) }
__global__ void k(int *o) { __shared__ int s[128]; int t=threadIdx.x; s[t]=t; __syncthreads(); o[t]=s[127-t]; }
void run(int*o){k<<<1,workers()>>>(o);}
