template <typename T>
__global__ void reverse(T* data) {
  __shared__ T slots[64];
  slots[threadIdx.x] = data[threadIdx.x];
  data[threadIdx.x] = slots[63 - threadIdx.x];  // expect: shared-race
}
