// The captured launch runs only after the list has been filled again.
__global__ void scatter(const int* slots, float* row) {
  __shared__ float tile[64];
  tile[slots[threadIdx.x]] = row[threadIdx.x];
  __syncthreads();
  row[threadIdx.x] = tile[slots[63 - threadIdx.x]];
}

void run(float* row, cudaStream_t stream) {
  int list[64] = {};
  int* slots;
  cudaMalloc(&slots, sizeof list);
  cudaMemcpy(slots, list, sizeof list, cudaMemcpyHostToDevice);
  cudaGraph_t graph;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  scatter<<<1, 64, 0, stream>>>(slots, row);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphExec_t instance;
  cudaGraphInstantiateWithFlags(&instance, graph, 0);
  for (int i = 0; i < 64; ++i) list[i] = i;
  cudaMemcpy(slots, list, sizeof list, cudaMemcpyHostToDevice);
  cudaGraphLaunch(instance, stream);
}
