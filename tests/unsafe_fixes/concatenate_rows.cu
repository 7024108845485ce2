// Concatenates rows of different lengths; the cursor moves on once for each row.
#include <cuda_runtime.h>
#include <vector>

__global__ void concatenate(const int *rows, const int *lengths, int *joined) {
    __shared__ int cursor;
    if (threadIdx.x == 0)
        cursor = 0;
    __syncthreads();
    for (int r = 0; r < 4; ++r) {
        if (threadIdx.x < lengths[r])
            joined[cursor + threadIdx.x] = rows[r * 64 + threadIdx.x];
        __syncthreads();
        cursor += lengths[r];
        __syncthreads();
    }
}

int main() {
    int *rows;
    cudaMalloc(&rows, 256 * sizeof(int));
    std::vector<int> h_rows(256);
    for (int i = 0; i < 256; ++i)
        h_rows[i] = i;
    cudaMemcpy(rows, h_rows.data(), h_rows.size() * sizeof(int), cudaMemcpyHostToDevice);
    int *lengths;
    cudaMalloc(&lengths, 4 * sizeof(int));
    std::vector<int> h_lengths(4);
    for (int i = 0; i < 4; ++i)
        h_lengths[i] = 10 + 7 * i;
    cudaMemcpy(lengths, h_lengths.data(), h_lengths.size() * sizeof(int), cudaMemcpyHostToDevice);
    int *joined;
    cudaMalloc(&joined, 256 * sizeof(int));
    cudaMemset(joined, 0, 256 * sizeof(int));
    concatenate<<<1, 64>>>(rows, lengths, joined);
    return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
