__global__ void reverse(double* data) {
  extern __shared__ int raw[];
  double* values = reinterpret_cast<double*>(raw);
  values[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = values[63 - threadIdx.x];
}

void run(double* data) { reverse<<<1, 64, 64 * sizeof(double)>>>(data); }
