__global__ void oneWarp(int* data) {
  __shared__ int slots[256];
  slots[threadIdx.x] = data[threadIdx.x];
  __syncwarp();
  data[threadIdx.x] = slots[threadIdx.x % 32 ^ 1];
}

void run(int* data) {
  cudaDeviceProp device;
  cudaGetDeviceProperties(&device, 0);
  oneWarp<<<1, device.warpSize>>>(data);
}
