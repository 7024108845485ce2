__device__ int depth(int n) { return n <= 1 ? 0 : 1 + depth(n / 2); }

__global__ void jumps(int* data) {
  __shared__ int slots[64];
  int round = 0;
again:
  slots[threadIdx.x] = data[threadIdx.x] + depth(round);  // expect: shared-race
  __syncthreads();
  data[threadIdx.x] = slots[63 - threadIdx.x];
  if (++round == 3) goto done;
  goto again;
done:;
}
