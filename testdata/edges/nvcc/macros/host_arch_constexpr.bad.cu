__host__ __device__ constexpr int width(){
#ifdef __CUDA_ARCH__
 return 128;
#else
 return 256;
#endif
}
template<int N> struct Cfg { static constexpr int threads=N; };
using C=Cfg<width()>;
__global__ void k(int *o) { __shared__ int s[128]; int t=threadIdx.x;
 s[t%128]=t;  // expect: shared-race
 __syncthreads(); o[t]=s[0]; }
void run(int*o){k<<<1,C::threads>>>(o);}
