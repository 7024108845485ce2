#include <cub/block/block_scan.cuh>
__global__ void scanTwice(int* v) {
  using Scan = cub::BlockScan<int, 128, cub::BLOCK_SCAN_RAKING>;
  __shared__ Scan::TempStorage storage;
  int value = v[threadIdx.x];
  Scan(storage).InclusiveSum(value, value);
  Scan(storage).InclusiveSum(value, value);  // expect: shared-race
  v[threadIdx.x] = value;
}
void run(int* v) { scanTwice<<<1, 128>>>(v); }
