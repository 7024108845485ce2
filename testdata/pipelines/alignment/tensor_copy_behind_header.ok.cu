// Fetches 256 values with a tensor copy, behind a header in the same array, and doubles them.
// args: -- -arch=sm_90 -lcuda
#include <cstdint>
#include <cuda.h>

constexpr int kHeader = 32;

__device__ unsigned shared_address(const void *pointer) {
    return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

__global__ void fetch(const __grid_constant__ CUtensorMap map, int *out) {
    __shared__ __align__(128) int staged[kHeader + 256];
    __shared__ uint64_t barrier;
    const unsigned full = shared_address(&barrier);
    if (threadIdx.x == 0) {
        asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(full) : "memory");
        asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    }
    __syncthreads();
    if (threadIdx.x == 0) {
        const unsigned target = shared_address(staged + kHeader);
        asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], 1024;" ::"r"(full) : "memory");
        asm volatile("cp.async.bulk.tensor.1d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2}], [%3];"
                     ::"r"(target), "l"(&map), "r"(0), "r"(full) : "memory");
    }
    asm volatile("{ .reg .pred p; W: mbarrier.try_wait.parity.shared.b64 p, [%0], 0; @!p bra W; }" ::"r"(full) : "memory");
    out[threadIdx.x] = 2 * staged[kHeader + threadIdx.x];
}

int main() {
    static int h_in[256];
    for (int i = 0; i < 256; ++i)
        h_in[i] = i;
    int *in;
    cudaMalloc(&in, sizeof(h_in));
    cudaMemcpy(in, h_in, sizeof(h_in), cudaMemcpyHostToDevice);
    int *out;
    cudaMalloc(&out, 256 * sizeof(int));
    CUtensorMap map;
    const cuuint64_t sizes[1] = {256}, strides[1] = {0};
    const cuuint32_t box[1] = {256}, steps[1] = {1};
    if (cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_INT32, 1, in, sizes, strides, box, steps,
                               CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE,
                               CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE) != CUDA_SUCCESS)
        return 1;
    fetch<<<1, 256>>>(map, out);
    return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
