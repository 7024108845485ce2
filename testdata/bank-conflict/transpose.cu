// args: --enable=bank-conflict
__global__ void transpose(const float* in, float* out) {
  __shared__ float tile[32][32];
  tile[threadIdx.y][threadIdx.x] = in[threadIdx.y * 32 + threadIdx.x];
  __syncthreads();
  out[threadIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];  // expect-note: bank-conflict
}

__global__ void transposePadded(const float* in, float* out) {
  __shared__ float tile[32][33];
  tile[threadIdx.y][threadIdx.x] = in[threadIdx.y * 32 + threadIdx.x];
  __syncthreads();
  out[threadIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}

// Rows of bytes have to grow by a whole word to change banks.
__global__ void transposeBytes(const char* in, char* out) {
  __shared__ char tile[32][32];
  tile[threadIdx.y][threadIdx.x] = in[threadIdx.y * 32 + threadIdx.x];
  __syncthreads();
  out[threadIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];  // expect-note: bank-conflict
}

__global__ void transposeCarved(const float* in, float* out) {
  extern __shared__ float bias[];
  float* flat = bias + 5;
  flat[threadIdx.y * 32 + threadIdx.x] = in[threadIdx.y * 32 + threadIdx.x];
  __syncthreads();
  out[threadIdx.y * 32 + threadIdx.x] = flat[threadIdx.x * 32 + threadIdx.y];  // expect-note: bank-conflict
}

// Which banks a lookup meets depends on the data.
__global__ void lookUp(const float* in, const int* keys, float* out) {
  __shared__ float table[1024];
  table[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = table[keys[threadIdx.x] % 32 * 32];
}

void run(const float* in, float* out, const char* bytes, char* bytesOut, const int* keys) {
  const dim3 block(32, 32);
  transpose<<<1, block>>>(in, out);
  transposePadded<<<1, block>>>(in, out);
  transposeBytes<<<1, block>>>(bytes, bytesOut);
  transposeCarved<<<1, block, (5 + 32 * 32) * sizeof(float)>>>(in, out);
  lookUp<<<1, 1024>>>(in, keys, out);
}
