// No input leads to the launch with two warps.
__global__ void reverse(float* v) {
  __shared__ float s[64];
  s[threadIdx.x] = v[threadIdx.x];
  __syncwarp();
  v[threadIdx.x] = s[blockDim.x - 1 - threadIdx.x];
}

void run(float* v, int n) {
  if (n != 5)
    reverse<<<1, 32>>>(v);
  else if (n > 32)
    reverse<<<1, 64>>>(v);
}
