__global__ void __launch_bounds__(64) summarize(const int* in, int* out) {
  __shared__ int count, largest, smallest, bins[16];
  __shared__ float balance;
  const int t = threadIdx.x;
  if (t < 16) bins[t] = 0;
  if (t == 0) count = largest = smallest = balance = 0;
  __syncthreads();
  const int value = in[t];
  const int slot = count++;
  bins[value & 15] = bins[value & 15] + 2;
  if (value > largest) largest = value;
  smallest = min(smallest, value);
  balance -= 0.5f * value;
  __syncthreads();
  out[slot] = bins[t % 16] + largest + smallest + balance;
}
