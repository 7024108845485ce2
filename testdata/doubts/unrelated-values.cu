// The queues overlap only if the first is given less room than it has entries.
__global__ void step(int* items, unsigned entries, unsigned room) {
  __shared__ int queues[128];
  const int item = threadIdx.x < entries ? queues[threadIdx.x] = items[threadIdx.x] : 0;
  if (room < 8) queues[room + threadIdx.x] = item;  // expect-note: shared-race|warp-race
}

void run(int* items, unsigned entries, unsigned room) { step<<<1, 64>>>(items, entries, room); }
