// Each thread keeps a stack in its own row. `depth` has to fit in a row, and nothing says that it would not.
__global__ void search(const unsigned* seeds, unsigned* found, int depth, int count) {
  __shared__ unsigned stack[96][6];
  const int t = threadIdx.x;
  if (t >= count) return;
  stack[t][0] = seeds[t];
  for (int top = 0; top >= 0;) {
    const unsigned state = stack[t][top];
    stack[t][top] = state / 2;
    if (state == 0 || top + 1 == depth) {
      --top;
    } else {
      stack[t][++top] = state;
    }
  }
  found[t] = stack[t][0];
}
// args: --block-dim=96
