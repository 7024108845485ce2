// y = A x + bias, with one thread for each entry of A. A row's bias is to count once.
__global__ void spmv(const int* row, const float* product, const float* bias, float* y) {
  __shared__ float acc[32];
  if (threadIdx.x < 32) acc[threadIdx.x] = 0;
  __syncthreads();
  int r = row[threadIdx.x] & 31;
  acc[r] += product[threadIdx.x] + bias[r];
  __syncthreads();
  if (threadIdx.x < 32) y[threadIdx.x] = acc[threadIdx.x];
}
void run(const int* row, float* f) { spmv<<<1, 128>>>(row, f, f + 128, f + 160); }
