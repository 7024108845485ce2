__global__ void gather(const int* from, const int* to, float* v) {
  __shared__ float s[64];
  s[to[threadIdx.x] & 63] = 1;
  v[threadIdx.x] = s[from[threadIdx.x] & 63];  // expect-note: shared-race
}
void run(const int* from, const int* to, float* v) { gather<<<1, 64>>>(from, to, v); }
