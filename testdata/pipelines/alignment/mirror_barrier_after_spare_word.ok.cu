// Mirrors 128 values; an mbarrier follows them and a spare word in the dynamic buffer.
// args: -- -arch=sm_90
#include <cuda_runtime.h>

__device__ unsigned shared_address(const void *pointer) {
    return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

__global__ void mirror(int *data) {
    extern __shared__ __align__(16) int staged[];
    const unsigned ready = shared_address(staged + 130);
    if (threadIdx.x == 0)
        asm volatile("mbarrier.init.shared.b64 [%0], 128;" ::"r"(ready) : "memory");
    __syncthreads();
    staged[threadIdx.x] = data[threadIdx.x];
    asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(ready) : "memory");
    asm volatile("{ .reg .pred p; W: mbarrier.try_wait.parity.shared.b64 p, [%0], 0; @!p bra W; }" ::"r"(ready) : "memory");
    data[threadIdx.x] = staged[127 - threadIdx.x];
}

int main() {
    static int h_data[128];
    for (int i = 0; i < 128; ++i)
        h_data[i] = i;
    int *data;
    cudaMalloc(&data, sizeof(h_data));
    cudaMemcpy(data, h_data, sizeof(h_data), cudaMemcpyHostToDevice);
    mirror<<<1, 128, 132 * sizeof(int)>>>(data);
    return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
