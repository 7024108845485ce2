// Sums 128 values; the last warp to finish adds up the sums of all four.
// args: -- -arch=sm_90
#include <cuda/atomic>

__global__ void total(const int *in, int *out) {
    __shared__ int partial[4];
    __shared__ int done;
    if (threadIdx.x == 0)
        done = 0;
    __syncthreads();
    const int sum = __reduce_add_sync(0xffffffffu, in[threadIdx.x]);
    if (threadIdx.x % 32 != 0)
        return;
    partial[threadIdx.x / 32] = sum;
    cuda::atomic_ref<int, cuda::thread_scope_block> finished(done);
    if (finished.fetch_add(1, cuda::memory_order_acq_rel) == 3)
        *out = partial[0] + partial[1] + partial[2] + partial[3];
}

int main() {
    static int h_in[128];
    for (int i = 0; i < 128; ++i)
        h_in[i] = i % 9;
    int *in;
    cudaMalloc(&in, sizeof(h_in));
    cudaMemcpy(in, h_in, sizeof(h_in), cudaMemcpyHostToDevice);
    int *out;
    cudaMalloc(&out, sizeof(int));
    total<<<1, 128>>>(in, out);
    return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
