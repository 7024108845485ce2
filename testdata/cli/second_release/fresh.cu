__device__ float load(const float* from) {
  float value;
  asm volatile("ld.shared.f32 %0, [%1];" : "=f"(value) : "r"((unsigned)__cvta_generic_to_shared(from)));
  return value;
}

__global__ void mirror(float* v) {
  __shared__ float s[64];
  s[threadIdx.x] = v[threadIdx.x];
  v[threadIdx.x] = load(&s[63 - threadIdx.x]);
}

void runMirror(float* v) { mirror<<<1, 64>>>(v); }
