// args: --enable=global-race
// Equal sample values make the strides coincide.
__global__ void copy(const float* in, float* out, int width, int rowStride, int planeStride) {
  for (int x = threadIdx.x; x < width; x += blockDim.x)
    out[blockIdx.y * planeStride + blockIdx.x * rowStride + x] = in[(blockIdx.y * gridDim.x + blockIdx.x) * width + x];
}
