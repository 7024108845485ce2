// One warp arrives on barrier 0 with a count, and the others wait on it with none. An H100 stops with an illegal instruction.
// On an H100 this ends with "an illegal instruction was encountered", though the count is that of the block.
__global__ void publish(const float *in, float *out) {
    __shared__ float table[32];
    if (threadIdx.x < 32) {
        table[threadIdx.x] = in[threadIdx.x];
        asm volatile("bar.arrive 0, 128;" ::: "memory"); // expect: barrier-misuse
    } else {
        asm volatile("bar.sync 0;" ::: "memory"); // expect: barrier-misuse
        out[threadIdx.x] = table[threadIdx.x % 32];
    }
    asm volatile("bar.sync 1, 128;" ::: "memory");
    out[128 + threadIdx.x] = table[0];
}
void run(float *x) { publish<<<1, 128>>>(x, x + 32); }
