// A time-out on the clock is no assertion that the data fail, so the race behind it is no mere note.
__global__ void collect(const volatile int* isReady, const int* keys, int* out) {
  __shared__ int counts[8];
  if (threadIdx.x < 8) counts[threadIdx.x] = 0;
  const long long start = clock64();
  do {
    if (clock64() - start > 1000000000) __trap();
  } while (*isReady == 0);
  __syncthreads();
  ++counts[keys[threadIdx.x] & 7];  // expect: shared-race
  __syncthreads();
  out[threadIdx.x] = counts[threadIdx.x % 8];
}

void run(int* isReady, const int* keys, int* out) { collect<<<1, 128>>>(isReady, keys, out); }
