struct Device {
  int warp_size;
};

__global__ void oneWarp(int* data) {
  __shared__ int slots[256];
  slots[threadIdx.x] = data[threadIdx.x];
  __syncwarp();
  data[threadIdx.x] = slots[threadIdx.x % 32 ^ 1];
}

void run(int* data, const Device* device) { oneWarp<<<1, device->warp_size>>>(data); }
