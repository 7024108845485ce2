__global__ void gather(const float4* in, float* out) {
  __shared__ float row[256];
  reinterpret_cast<float4*>(row)[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = row[threadIdx.x] + row[255 - threadIdx.x];
}

void run(const float4* in, float* out) { gather<<<1, 64>>>(in, out); }
