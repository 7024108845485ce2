// One warp publishes a table by arriving on barrier 0; the others wait on it with the same count.
__global__ void publish(const float *in, float *out) {
    __shared__ float table[32];
    if (threadIdx.x < 32) {
        table[threadIdx.x] = in[threadIdx.x];
        asm volatile("bar.arrive 0, 128;" ::: "memory");
    } else {
        asm volatile("bar.sync 0, 128;" ::: "memory");
        out[threadIdx.x] = table[threadIdx.x % 32];
    }
    asm volatile("bar.sync 1, 128;" ::: "memory");
    out[128 + threadIdx.x] = table[0];
}
void run(float *x) { publish<<<1, 128>>>(x, x + 32); }
