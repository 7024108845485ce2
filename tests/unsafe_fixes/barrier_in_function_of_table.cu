// With a smaller n, the threads call different functions.
__device__ float swapped(float* s, int t, float value) {
  s[t] = value;
  return s[127 - t];
}
__device__ float kept(float*, int, float value) { return value; }
__global__ void k(float* d, int* flags, int n) {
  __shared__ float s[128];
  const int t = threadIdx.x;
  float (*const steps[])(float*, int, float) = {swapped, kept};
  d[t] = steps[t >= n](s, t, d[t]);
}
void run(float* d, int* flags) { k<<<2, 128>>>(d, flags, 128); }
