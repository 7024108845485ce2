// The flag is read as a float and set as an integer, through another argument.
__global__ void k(const float* best, int* bits, int n) {
  __shared__ float s[128];
  const int t = threadIdx.x;
  if (*best < 1) {
    s[t] = t;
    bits[1 + t] = s[127 - t];
  }
  atomicMax(bits, n);
}
void run(float* best) { k<<<2, 128>>>(best, reinterpret_cast<int*>(best), 128); }
