// Another block may raise the flag between two warps' looks at it.
__global__ void k(float* d, cudaSurfaceObject_t flags) {
  __shared__ float s[128];
  const int t = threadIdx.x;
  if (surf1Dread<int>(flags, 0) == 0) {
    s[t] = d[t];
    d[t] = s[127 - t];
  }
  surf1Dwrite(1, flags, 0);
}
void run(float* d, cudaSurfaceObject_t flags) { k<<<2, 128>>>(d, flags); }
