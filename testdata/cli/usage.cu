__device__ float mirrored(float value) {
  __shared__ float mirror[256];
  mirror[threadIdx.x] = value;
  __syncthreads();
  return mirror[255 - threadIdx.x];
}

__global__ void blend(float* data) {
  __shared__ char signs[250];
  __shared__ double weights[256];
  extern __shared__ float rows[];
  float* totals = rows + 24 * 256;

  const float value = mirrored(data[threadIdx.x]);
  if (threadIdx.x < 250) signs[threadIdx.x] = value < 0 ? -1 : 1;
  weights[threadIdx.x] = value;
  for (int row = 0; row < 24; ++row) rows[row * 256 + threadIdx.x] = data[row * 256 + threadIdx.x];
  totals[threadIdx.x] = value * value;
  __syncthreads();
  data[threadIdx.x] = signs[threadIdx.x / 2] * weights[255 - threadIdx.x] * rows[threadIdx.x * 23] / totals[0];
}

__global__ void clear(float* data) { data[threadIdx.x] = 0; }

void run(float* data) { blend<<<1, 256, 25 * 256 * sizeof(float)>>>(data); }
