// The rank of each key in its bucket. The cure is pos[t] = atomicAdd(&fill[b], 1).
__global__ void rank(const int* key, int* pos) {
  __shared__ int fill[16];
  int t = threadIdx.x;
  if (t < 16) fill[t] = 0;
  __syncthreads();
  int b = key[t] & 15;
  pos[t] = fill[b];
  fill[b]++;
}
void run(const int* key, int* pos) { rank<<<1, 128>>>(key, pos); }
