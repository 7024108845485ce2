// Mirrors 128 values with a cuda::barrier whose arrive and wait are apart.
// args: -- -arch=sm_90
#include <cuda/barrier>

__global__ void mirror(int *data) {
    __shared__ int staged[128];
#pragma nv_diag_suppress static_var_with_dynamic_init
    __shared__ cuda::barrier<cuda::thread_scope_block> ready;
    if (threadIdx.x == 0)
        init(&ready, 128);
    __syncthreads();
    staged[threadIdx.x] = data[threadIdx.x];
    auto token = ready.arrive();
    ready.wait(cuda::std::move(token));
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
