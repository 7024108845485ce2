// args: --enable=global-race
// The host sets the flag to -1.
__global__ void pass(int* flag, int* message, int* out) {
  if (blockIdx.x == 0) {
    while (atomicAdd(flag, 0) == -1) {
    }
    __threadfence();
    *out = *message;
  } else {
    *message = 7;  // expect-note: global-race
    __threadfence();
    atomicExch(flag, 1);
  }
}

void run(int* flag, int* message, int* out) { pass<<<2, 1>>>(flag, message, out); }
