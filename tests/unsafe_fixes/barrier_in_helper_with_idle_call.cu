// The second call has no code left, but would get the barrier, and only some threads make it.
__device__ float swapped(float* s, int t, float value, bool wanted) {
  if (wanted) s[t] = value;
  if (wanted) value = s[127 - t];
  return value;
}
__global__ void k(float* d, int* flags, int n) {
  __shared__ float s[128];
  const int t = threadIdx.x;
  d[t] = swapped(s, t, d[t], true);
  if (t >= n) d[128 + t] = swapped(s, t, 0, false);
}
void run(float* d, int* flags) { k<<<2, 128>>>(d, flags, 128); }
