texture<float, 1, cudaReadModeElementType> samples;
__managed__ int launches;

__global__ void reverse(float* data) {
  __shared__ float slots[64];
  slots[threadIdx.x] = tex1Dfetch(samples, threadIdx.x) + __ldcs(data);
  __stcs(data + threadIdx.x, slots[63 - threadIdx.x]);  // expect: shared-race
}

void run(float* data, unsigned n) {
  reverse<<<max(n / 64, 1), 64>>>(data);
  cudaThreadSynchronize();
}
