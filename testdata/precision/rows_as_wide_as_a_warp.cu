// The host looks the size of a warp up in a table that another file fills.
struct Device {
  int lanes;
};
const Device* devices();

__global__ void __launch_bounds__(128) copyRows(float* data) {
  extern __shared__ float tile[][32];
  const int rank = threadIdx.y * 32 + threadIdx.x;
  tile[rank / 32 % 4][rank % 32] = data[threadIdx.y * blockDim.x + threadIdx.x];
  __syncthreads();
  data[rank] = tile[3 - threadIdx.y % 4][threadIdx.x % 32];
}

void run(float* data, int device) {
  const int width = devices()[device].lanes;
  const int rows = 128 / width;
  copyRows<<<1, dim3(width, rows), rows * 32 * sizeof(float)>>>(data);
}
