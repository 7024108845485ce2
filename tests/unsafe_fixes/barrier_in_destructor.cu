// With a smaller n, some threads never make the object.
struct Swap {
  float *s, *d;
  int t;
  __device__ ~Swap() {
    s[t] = d[t];
    d[t] = s[127 - t];
  }
};
__global__ void k(float* d, int* flags, int n) {
  __shared__ float s[128];
  const int t = threadIdx.x;
  if (t < n) Swap swap{s, d, t};
}
void run(float* d, int* flags) { k<<<2, 128>>>(d, flags, 128); }
