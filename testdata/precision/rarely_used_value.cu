// Garbage seldom changes these results, but real data do, so the races stay errors.
__global__ void peaks(const float* x, float* out) {
  __shared__ float s[257];
  s[threadIdx.x] = x[threadIdx.x];
  const float own = s[threadIdx.x];
  out[threadIdx.x] = own > s[(threadIdx.x + 1) % 256] && own > 100 ? own : 0;  // expect: shared-race
}
__global__ void histogram(const unsigned char* x, unsigned* out, int n) {
  __shared__ unsigned bins[256];
  bins[threadIdx.x] = 0;
  __syncthreads();
  for (int i = threadIdx.x; i < n; i += 256) atomicAdd(&bins[x[i]], 1);
  atomicAdd(out + threadIdx.x, bins[threadIdx.x]);  // expect: shared-race
}
void run(float* x, unsigned char* bytes, unsigned* counts, int n) {
  peaks<<<1, 256>>>(x, x + 256);
  histogram<<<1, 256>>>(bytes, counts, n);
}
