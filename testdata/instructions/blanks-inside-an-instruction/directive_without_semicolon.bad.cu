// args: -- -arch=sm_90 -lineinfo
__global__ void reverse(float* data) {
  __shared__ float tile[128];
  tile[threadIdx.x] = data[threadIdx.x];
  const unsigned at = __cvta_generic_to_shared(tile + 127 - threadIdx.x);
  asm volatile(".loc 1 6 0\n ld.shared.f32 %0, [%1];" : "=f"(data[threadIdx.x]) : "r"(at) : "memory");  // expect: shared-race
}
void run(float* data) { reverse<<<1, 128>>>(data); }
