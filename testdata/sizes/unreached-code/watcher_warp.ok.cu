// One warp watches the flags of the others, which must run meanwhile.
__global__ void watched(int* progress, int* out) {
  __shared__ volatile bool isDone[4];
  __shared__ int total;
  if (threadIdx.x < 4) isDone[threadIdx.x] = false;
  if (threadIdx.x == 0) total = 0;
  __syncthreads();
  if (threadIdx.x == 0) {
    while (true) {
      bool areAllDone = true;
      for (int warp = 1; warp < 4; ++warp) areAllDone = areAllDone && isDone[warp];
      if (areAllDone) break;
      atomicAdd(progress, 1);
    }
  } else if (threadIdx.x % 32 == 0) {
    atomicAdd(&total, out[threadIdx.x]);
    isDone[threadIdx.x / 32] = true;
  }
}

void run(int* progress, int* out) { watched<<<1, 128>>>(progress, out); }
