// Differences neighbours in a kernel that cudaGraphAddNode adds to a graph.
// args: -- -arch=sm_90a
__global__ void differences(const int* in, int* out) {
  extern __shared__ int cells[];
  cells[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = cells[threadIdx.x] - cells[threadIdx.x / 2];
}

void add_to(cudaGraph_t graph, const int* in, int* out) {
  void* arguments[] = {&in, &out};
  cudaGraphNodeParams node = {cudaGraphNodeTypeKernel};
  node.kernel.func = reinterpret_cast<void*>(differences);
  node.kernel.gridDim = dim3(1);
  node.kernel.blockDim = dim3(128);
  node.kernel.sharedMemBytes = 128 * sizeof(int);
  node.kernel.kernelParams = arguments;
  cudaGraphNode_t handle;
#if CUDART_VERSION >= 13000
  cudaGraphAddNode(&handle, graph, nullptr, nullptr, 0, &node);
#else
  cudaGraphAddNode(&handle, graph, nullptr, 0, &node);
#endif
}
