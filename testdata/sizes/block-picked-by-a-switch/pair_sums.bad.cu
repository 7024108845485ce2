// The switch ties the bytes to the block: each thread has one slot, and the upper half reads past them.
struct Plan {
  unsigned threads;
};

template <unsigned kThreads>
__global__ void pairSums(const float* in, float* out, unsigned n) {
  extern __shared__ float slots[];
  slots[threadIdx.x] = threadIdx.x < n ? in[threadIdx.x] : 0.0f;
  __syncthreads();
  out[threadIdx.x] = slots[threadIdx.x] + slots[threadIdx.x + kThreads / 2];
}

void run(const Plan* plan, const float* in, float* out, unsigned n) {
  const unsigned threads = n > 2 * plan->threads ? plan->threads : (n + 1) / 2;
  switch (threads) {
    case 32:
      pairSums<32><<<1, threads, threads * sizeof(float)>>>(in, out, n);  // expect: launch-shared-size
      break;
  }
}
