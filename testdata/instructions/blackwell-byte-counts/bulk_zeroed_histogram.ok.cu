// Clears a histogram with one bulk store of zeros, and counts bytes into it.
// args: -- -arch=sm_100a
#include <cstdint>
__device__ uint32_t saddr(const void *p) { return (uint32_t)__cvta_generic_to_shared(p); }

__global__ void count_bytes(const unsigned char *data, unsigned *out) {
    __shared__ __align__(16) unsigned bins[256];
    if (threadIdx.x == 0) asm volatile("st.bulk.weak.shared::cta [%0], 1024, 0;" ::"r"(saddr(bins)) : "memory");
    __syncthreads();
    atomicAdd(&bins[data[threadIdx.x]], 1);
    __syncthreads();
    out[threadIdx.x] = bins[threadIdx.x];
}
int main() {
    unsigned char *data;
    unsigned *out;
    cudaMalloc(&data, 256), cudaMalloc(&out, 1024);
    count_bytes<<<1, 256>>>(data, out);
    return cudaDeviceSynchronize();
}
