__constant__ unsigned keys[16];

__global__ void scramble(unsigned* data, const unsigned* source) {
  __shared__ unsigned table[256];
  table[threadIdx.x] = source[threadIdx.x];  // expect: shared-race
  __threadfence_block();
  unsigned state[8];
  for (int i = 0; i < 8; ++i) state[i] = data[threadIdx.x * 8 + i];
  for (int round = 0; round < 100000; ++round) {
    const unsigned entry = table[(state[round % 8] ^ keys[round % 16]) & 255];  // expect: shared-race
    state[(round + 1) % 8] += entry;
  }
  data[threadIdx.x] = state[0];
}

void run(unsigned* data, const unsigned* source) { scramble<<<1, 256>>>(data, source); }
