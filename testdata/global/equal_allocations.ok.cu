// args: --enable=global-race
float* allocate(int count);

__global__ void shift(const float* in, float* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[i + 1];
}

void run() { shift<<<4, 64>>>(allocate(257), allocate(257)); }
