// Mirrors 128 values once an mbarrier's phase is tested.
// args: -- -arch=sm_90
#include <cstdint>

__device__ unsigned shared_address(const void *pointer) {
    return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

__global__ void mirror(int *data) {
    __shared__ int staged[128];
    __shared__ uint64_t barrier;
    const unsigned ready = shared_address(&barrier);
    if (threadIdx.x == 0)
        asm volatile("mbarrier.init.shared.b64 [%0], 128;" ::"r"(ready) : "memory");
    __syncthreads();
    staged[threadIdx.x] = data[threadIdx.x];
    uint64_t state;
    asm volatile("mbarrier.arrive.shared.b64 %0, [%1];" : "=l"(state) : "r"(ready) : "memory");
    asm volatile("{ .reg .pred p; W: mbarrier.test_wait.shared.b64 p, [%0], %1; @!p bra W; }" ::"r"(ready), "l"(state) : "memory");
    data[threadIdx.x] = staged[127 - threadIdx.x];
}

int main() {
    static int h_data[128];
    for (int i = 0; i < 128; ++i)
        h_data[i] = i;
    int *data;
    cudaMalloc(&data, sizeof(h_data));
    cudaMemcpy(data, h_data, sizeof(h_data), cudaMemcpyHostToDevice);
    mirror<<<1, 128>>>(data);
    return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
