// A return that runs a destructor is still a return, and no skipped barrier.
struct Counted {
  int* count;
  __device__ ~Counted() { atomicAdd(count, 1); }
};

__global__ void reverse(float* v, int* finished) {
  __shared__ float s[64];
  const Counted counted{finished};
  if (threadIdx.x >= 64) return;
  s[threadIdx.x] = v[threadIdx.x];
  __syncthreads();  // expect-note: barrier-after-exit
  v[threadIdx.x] = s[63 - threadIdx.x];
}

void run(float* v, int* finished) { reverse<<<1, 128>>>(v, finished); }
