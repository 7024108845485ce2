__global__ void mirror(int* data) {
  __shared__ int tile[64];
  tile[threadIdx.x] = data[threadIdx.x];
  asm volatile("bar.arrive 1, 64;" ::: "memory");  // expect: barrier-misuse
  data[threadIdx.x] = tile[threadIdx.x];
}

void run(int* data) { mirror<<<1, 64>>>(data); }
