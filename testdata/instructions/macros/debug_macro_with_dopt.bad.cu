// args: -- -arch=sm_90 -G -dopt on
// With -dopt, nvcc does not define __CUDACC_DEBUG__.
__global__ void reverse(float* data) {
  __shared__ float tile[128];
  tile[threadIdx.x] = data[threadIdx.x];
#ifdef __CUDACC_DEBUG__
  __syncthreads();
#endif
  data[threadIdx.x] = tile[127 - threadIdx.x];  // expect: shared-race
}
void run(float* data) { reverse<<<1, 128>>>(data); }
