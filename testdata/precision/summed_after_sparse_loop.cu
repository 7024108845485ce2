// Data decide how long a row is, but not what becomes of the partial sums, so the lanes that read past their
// warp never matter.
__global__ void rowSums(const int* starts, const float* x, float* out) {
  __shared__ float s[80];
  const int t = threadIdx.x, row = t / 32;
  float sum = 0;
  for (int i = starts[row] + t % 32; i < starts[row + 1]; i += 32) sum += x[i];
  s[t] = sum;
  if (t < 16) s[64 + t] = 0;
  __syncthreads();
  s[t] = sum += s[t + 16];  // expect: shared-race
  __syncthreads();
  if (t % 32 == 0) out[row] = s[t] + s[t + 1];
}
// Here data decide whether the value from the other warp is added.
__global__ void rareSum(const int* flags, const float* x, float* out) {
  __shared__ float s[64];
  const int t = threadIdx.x;
  s[t] = x[t];
  const float other = s[t ^ 32];  // expect: shared-race
  float sum = 0;
  if (flags[t] == 50256) sum += other;
  out[t] = sum;
}
void run(int* ints, float* x, float* out) {
  rowSums<<<1, 64>>>(ints, x, out);
  rareSum<<<1, 64>>>(ints, x, out);
}
