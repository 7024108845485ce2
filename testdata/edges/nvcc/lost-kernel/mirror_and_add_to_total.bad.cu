// Mirrors 128 values and adds them to a total with the compiler's scoped atomic.
// args: -- -arch=sm_90
#include <cuda_runtime.h>

__global__ void mirror_and_total(int *data, int *total) {
    __shared__ int staged[128];
    staged[threadIdx.x] = data[threadIdx.x]; // expect: shared-race
    const int value = staged[127 - threadIdx.x]; // expect: shared-race
    data[threadIdx.x] = value;
    __nv_atomic_add(total, value, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE);
}

int main() {
    static int h_data[128];
    for (int i = 0; i < 128; ++i)
        h_data[i] = i;
    int *data;
    cudaMalloc(&data, sizeof(h_data));
    cudaMemcpy(data, h_data, sizeof(h_data), cudaMemcpyHostToDevice);
    int *total;
    cudaMalloc(&total, sizeof(int));
    cudaMemset(total, 0, sizeof(int));
    mirror_and_total<<<1, 128>>>(data, total);
    return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
