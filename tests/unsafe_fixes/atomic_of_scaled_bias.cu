// scale * (sum of x + bias).
__global__ void pool(const float* x, float bias, float* out) {
  __shared__ float total;
  if (threadIdx.x == 0) total = 0;
  __syncthreads();
  total += 0.25f * (x[threadIdx.x] + bias);
  __syncthreads();
  if (threadIdx.x == 0) out[0] = total;
}
void run(float* f) { pool<<<1, 128>>>(f, 1.f, f + 128); }
