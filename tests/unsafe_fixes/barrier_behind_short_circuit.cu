// With a smaller n, some threads never make the call.
__device__ float swapped(float* s, int t, float value) {
  s[t] = value;
  return s[127 - t];
}
__global__ void k(float* d, int* flags, int n) {
  __shared__ float s[128];
  const int t = threadIdx.x;
  flags[t] = t < n && swapped(s, t, d[t]) > 0;
}
void run(float* d, int* flags) { k<<<2, 128>>>(d, flags, 128); }
