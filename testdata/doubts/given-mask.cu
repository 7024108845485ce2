__global__ void count(const int* x, unsigned* votes, unsigned members) {
  votes[threadIdx.x] = __ballot_sync(members, x[threadIdx.x]);  // expect-note: warp-mask
}
