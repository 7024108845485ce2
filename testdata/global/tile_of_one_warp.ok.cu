// args: --enable=global-race
// With no launch in sight, nothing says that a block has more threads than the tile.
__global__ void twice(float* x) { x[blockIdx.x * 32 + threadIdx.x] *= 2; }
