__global__ void large(float* data) {
  extern __shared__ float buffer[];
  buffer[threadIdx.x * 64] = data[threadIdx.x];
  data[threadIdx.x] = buffer[threadIdx.x * 64];
}

void run(float* data) {
  constexpr int kBytes = 64 * 1024;
  auto kernel = large;
  const auto raise = [&] { cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, kBytes); };
  static bool raised = false;
  if (!raised) raise();
  raised = true;
  kernel<<<1, 256, kBytes>>>(data);
}
