// Mirrors 128 values and swaps each into a 16-byte record of its own.
// args: -- -arch=sm_90
#include <cuda_runtime.h>

struct alignas(16) Record {
    long long value, owner;
};

__global__ void mirror_into_records(const int *data, Record *records) {
    __shared__ int staged[128];
    staged[threadIdx.x] = data[threadIdx.x]; // expect: shared-race
    const int value = staged[127 - threadIdx.x]; // expect: shared-race
    atomicExch(records + threadIdx.x, Record{value, threadIdx.x});
}

int main() {
    static int h_data[128];
    for (int i = 0; i < 128; ++i)
        h_data[i] = i;
    int *data;
    cudaMalloc(&data, sizeof(h_data));
    cudaMemcpy(data, h_data, sizeof(h_data), cudaMemcpyHostToDevice);
    Record *records;
    cudaMalloc(&records, 128 * sizeof(Record));
    cudaMemset(records, 0, 128 * sizeof(Record));
    mirror_into_records<<<1, 128>>>(data, records);
    return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
