#include <cooperative_groups.h>

#include <cuda/pipeline>

template <bool Waits>
__device__ void stream(const float* in, float* out) {
  __shared__ float staged[64];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 1> state;
  const auto block = cooperative_groups::this_thread_block();
  auto pipeline = cuda::make_pipeline(block, &state);
  for (int tile = 0; tile < 3; ++tile) {
    pipeline.producer_acquire();
    cuda::memcpy_async(block, staged, in + tile * 64, sizeof staged, pipeline);
    pipeline.producer_commit();
    if constexpr (Waits) {
      pipeline.consumer_wait();
      out[threadIdx.x] += staged[63 - threadIdx.x];
    } else {
      out[threadIdx.x] += staged[63 - threadIdx.x];  // expect: async-copy-race
      pipeline.consumer_wait();
    }
    pipeline.consumer_release();
  }
}

__global__ void waitsFirst(const float* in, float* out) { stream<true>(in, out); }
__global__ void readsFirst(const float* in, float* out) { stream<false>(in, out); }
