__global__ void bulk(const float* in, float* out) {
  __shared__ alignas(16) float staged[64];
  __shared__ unsigned long long arrived;
  const unsigned barrier = __cvta_generic_to_shared(&arrived);
  if (threadIdx.x == 0) asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(barrier));
  __syncthreads();
  if (threadIdx.x == 0) {
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], 256;" ::"r"(barrier));
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], 256, [%2];" ::"r"(
                     unsigned(__cvta_generic_to_shared(staged))),
                 "l"(in), "r"(barrier));
  }
  const float early = staged[0];  // expect: async-copy-race
  asm volatile("{ .reg .pred done; POLL: mbarrier.try_wait.parity.shared.b64 done, [%0], 0; @!done bra POLL; }" ::"r"(barrier));
  out[threadIdx.x] = early + staged[threadIdx.x];
}
