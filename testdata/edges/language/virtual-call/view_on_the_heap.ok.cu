struct Op { __device__ virtual int get(int) const=0; __device__ virtual ~Op(){} };
struct View : Op { int *p; __device__ View(int*q):p(q){} __device__ int get(int i) const override {return p[i];} };
__global__ void k(int *o) { __shared__ int s[128]; int t=threadIdx.x; s[t]=t; __syncthreads();
  Op *b = new View(s); o[t]=b->get(127-t); delete b; }
void run(int*o){k<<<1,128>>>(o);}
