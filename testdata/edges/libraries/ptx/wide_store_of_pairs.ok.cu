// Stores a value and its successor as 16 bytes at once, and writes out the first 128 words.
// args: -- -arch=sm_90
#include <cstdint>

__device__ unsigned shared_address(const void *pointer) {
    return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

__global__ void spread(int *data) {
    __shared__ __align__(16) int staged[512];
    const uint64_t low = data[threadIdx.x], high = low + 1;
    const unsigned slot = shared_address(&staged[4 * threadIdx.x]);
    asm volatile("{ .reg .b128 t; mov.b128 t, {%1, %2}; st.shared.b128 [%0], t; }" ::"r"(slot), "l"(low), "l"(high) : "memory");
    __syncthreads();
    data[threadIdx.x] = staged[threadIdx.x];
}

int main() {
    static int h_data[128];
    for (int i = 0; i < 128; ++i)
        h_data[i] = i;
    int *data;
    cudaMalloc(&data, sizeof(h_data));
    cudaMemcpy(data, h_data, sizeof(h_data), cudaMemcpyHostToDevice);
    spread<<<1, 128>>>(data);
    return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
