__global__ void tally(const unsigned* keys, int* out, int bins) {
  __shared__ int table[64][3];
  for (int i = 0; i < 3; ++i) table[threadIdx.x][i] = 0;
  for (int i = 0; i < 16; ++i) table[threadIdx.x][keys[64 * i + threadIdx.x] % bins] += 1;  // expect-note: shared-race
  out[threadIdx.x] = table[threadIdx.x][0];
}
void run(const unsigned* keys, int* out, int bins) { tally<<<1, 64>>>(keys, out, bins); }
