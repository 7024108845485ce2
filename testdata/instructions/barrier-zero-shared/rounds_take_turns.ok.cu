// Barrier 0 serves with and without a count, but each round has ended before the next begins.
__global__ void mirror_twice(float* x) {
  __shared__ float row[128];
  row[threadIdx.x] = x[threadIdx.x];
  asm volatile("bar.sync 0, 128;" ::: "memory");
  const float value = row[127 - threadIdx.x];
  __syncthreads();
  row[threadIdx.x] = value;
  if (threadIdx.x < 64) asm volatile("bar.sync 0, 64;" ::: "memory");
  asm volatile("bar.sync 1, 128;" ::: "memory");
  __syncthreads();
  x[threadIdx.x] = row[threadIdx.x ^ 64];
}

void run(float* x) { mirror_twice<<<1, 128>>>(x); }
