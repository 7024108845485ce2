template<int Arch> struct Policy { static constexpr int threads=256; };
template<> struct Policy<1> { static constexpr int threads=128; };
#if __CUDA_ARCH__ >= 700
typedef Policy<1> Active;
#else
typedef Policy<0> Active;
#endif
__global__ void k(int *o) { __shared__ int s[Active::threads]; int t=threadIdx.x;
 s[t%Active::threads]=t;  // expect: shared-race
 __syncthreads(); o[t]=s[0]; }
void run(int*o){k<<<1,Active::threads>>>(o);}
