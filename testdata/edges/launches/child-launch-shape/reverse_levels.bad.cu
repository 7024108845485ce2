// Reverses a short list from the host, and a longer one from a parent kernel.
// args: -- -rdc=true
#include <cuda_runtime.h>
#include <vector>

__global__ void reverse_list(int *list) {
    __shared__ int staged[128];
    staged[threadIdx.x] = list[threadIdx.x]; // expect: shared-race
    __syncwarp();
    list[threadIdx.x] = staged[blockDim.x - 1 - threadIdx.x]; // expect: shared-race
}

__global__ void parent(int *list) {
    if (threadIdx.x == 0)
        reverse_list<<<1, 128>>>(list);
}

int main() {
    int *list;
    cudaMalloc(&list, 128 * sizeof(int));
    std::vector<int> h_list(128);
    for (int i = 0; i < 128; ++i)
        h_list[i] = i;
    cudaMemcpy(list, h_list.data(), h_list.size() * sizeof(int), cudaMemcpyHostToDevice);
    reverse_list<<<1, 32>>>(list);
    parent<<<1, 32>>>(list);
    return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
