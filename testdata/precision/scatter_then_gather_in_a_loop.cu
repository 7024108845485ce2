// A lane may store where it read in the round before. That is no update, so the cure is a barrier, no atomic.
__global__ void partition(unsigned* keys) {
  __shared__ int source[32];
  const int lane = threadIdx.x;
  const unsigned below = (1u << lane) - 1;
  unsigned key = keys[lane];
  for (int bit = 0; bit < 8; ++bit) {
    const bool isSet = (key >> bit) & 1;
    const unsigned ones = __ballot_sync(~0u, isSet);
    source[isSet ? __popc(~ones) + __popc(ones & below) : __popc(~ones & below)] = lane;  // expect: warp-race
    __syncwarp();
    key = __shfl_sync(~0u, key, source[lane]);  // expect: warp-race
  }
  keys[lane] = key;
}
void run(unsigned* keys) { partition<<<1, 32>>>(keys); }
