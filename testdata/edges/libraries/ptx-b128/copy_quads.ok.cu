// Reverses an array of floats, staged with 128-bit stores.
// args: -- -arch=sm_90
#include <cuda_runtime.h>
#include <vector>

__global__ void reverse_quads(const ulonglong2 *quads, float *reversed) {
    __shared__ __align__(16) float staged[256];
    const ulonglong2 quad = quads[threadIdx.x];
    const unsigned address = (unsigned)__cvta_generic_to_shared(&staged[4 * threadIdx.x]);
    asm volatile("{ .reg .b128 q; mov.b128 q, {%1, %2}; st.shared.b128 [%0], q; }"
                 :
                 : "r"(address), "l"(quad.x), "l"(quad.y)
                 : "memory");
    __syncthreads();
    for (int i = threadIdx.x; i < 256; i += 64)
        reversed[i] = staged[255 - i];
}

int main() {
    ulonglong2 *quads;
    cudaMalloc(&quads, 64 * sizeof(ulonglong2));
    std::vector<ulonglong2> h_quads(64);
    for (int i = 0; i < 64; ++i)
        h_quads[i] = make_ulonglong2(i, 2 * i);
    cudaMemcpy(quads, h_quads.data(), h_quads.size() * sizeof(ulonglong2), cudaMemcpyHostToDevice);
    float *reversed;
    cudaMalloc(&reversed, 256 * sizeof(float));
    cudaMemset(reversed, 0, 256 * sizeof(float));
    reverse_quads<<<1, 64>>>(quads, reversed);
    return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
