// args: -- -arch=sm_90a
#include <cuda_pipeline.h>

__global__ void forward(const float* in, float* out) {
  __shared__ alignas(16) float tile[128];
  __pipeline_memcpy_async(&tile[threadIdx.x], &in[threadIdx.x], sizeof(float));
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
  if (threadIdx.x != 0) return;
  const unsigned source = __cvta_generic_to_shared(tile);
  asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 512;" ::"l"(out), "r"(source));  // expect: missing-proxy-fence
  asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;");
}

void run(const float* in, float* out) { forward<<<1, 128>>>(in, out); }
