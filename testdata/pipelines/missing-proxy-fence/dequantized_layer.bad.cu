// Expands 8-bit weights to 16-bit floats and applies them to a batch of 16 activations.
// args: -- -arch=sm_90a
#include <cstdint>
#include <cuda_fp16.h>
#include <vector>

constexpr int kOutputs = 64, kBatch = 16, kInputs = 16, kZeroPoint = 8;

__device__ uint32_t smem_addr(const void *p) { return static_cast<uint32_t>(__cvta_generic_to_shared(p)); }
// An unswizzled K-major operand, stored as [16-byte column][row].
__device__ uint64_t describe(const void *tile, uint64_t rows) {
    return (smem_addr(tile) & 0x3FFFF) >> 4 | rows << 16 | uint64_t(128 >> 4) << 32;
}
__device__ void wgmma_fence() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
__device__ void wgmma_commit() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }
template <int N> __device__ void wgmma_wait() { asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(N) : "memory"); }
__device__ void wgmma_64x16x16(float (&d)[8], uint64_t a, uint64_t b) {
    asm volatile("wgmma.mma_async.sync.aligned.m64n16k16.f32.f16.f16 {%0,%1,%2,%3,%4,%5,%6,%7}, %8, %9, 1, 1, 1, 0, 0;" // expect: missing-proxy-fence
                 : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]), "+f"(d[4]), "+f"(d[5]), "+f"(d[6]), "+f"(d[7])
                 : "l"(a), "l"(b) : "memory");
}

__global__ void __launch_bounds__(128) dequantized_layer(const uint8_t *weights, const half *x, float *y) {
    __shared__ __align__(128) half w_tile[2][kOutputs][8], x_tile[2][kBatch][8];
    const int tid = threadIdx.x;
    for (int i = tid; i < kOutputs * kInputs; i += 128)
        w_tile[i % kInputs / 8][i / kInputs][i % 8] = __int2half_rn(weights[i] - kZeroPoint); // expect: missing-proxy-fence
    for (int i = tid; i < kBatch * kInputs; i += 128) x_tile[i % kInputs / 8][i / kInputs][i % 8] = x[i]; // expect: missing-proxy-fence
    __syncthreads();
    float acc[8] = {};
    wgmma_fence();
    wgmma_64x16x16(acc, describe(w_tile, kOutputs), describe(x_tile, kBatch)); // expect: missing-proxy-fence
    wgmma_commit();
    wgmma_wait<0>();
    for (int i = 0; i < 8; ++i)
        y[(tid / 32 * 16 + tid % 32 / 4 + i / 2 % 2 * 8) * kBatch + i / 4 * 8 + tid % 4 * 2 + i % 2] = acc[i];
}

template <class T> std::vector<T> sample(int n, int range) {
    std::vector<T> values;
    for (int i = 0; i < n; ++i) values.push_back(T(float(((i + range) * 2654435761u >> 12) % range)));
    return values;
}
template <class T> T *upload(const std::vector<T> &values) {
    T *p = nullptr;
    cudaMalloc(&p, values.size() * sizeof(T));
    cudaMemcpy(p, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
    return p;
}
template <class T> int verify(const T *result, const std::vector<T> &want) {
    std::vector<T> got(want.size());
    cudaMemcpy(got.data(), result, got.size() * sizeof(T), cudaMemcpyDeviceToHost);
    return cudaGetLastError() != cudaSuccess ? 1 : got != want ? 2 : 0;
}

int main() {
    auto weights = sample<uint8_t>(kOutputs * kInputs, 17);
    auto x = sample<half>(kBatch * kInputs, 9);
    std::vector<float> want(kOutputs * kBatch);
    float *y = upload(want);
    for (int i = 0; i < kOutputs * kBatch; ++i)
        for (int k = 0; k < kInputs; ++k)
            want[i] += (weights[i / kBatch * kInputs + k] - kZeroPoint) * float(x[i % kBatch * kInputs + k]);
    dequantized_layer<<<1, 128>>>(upload(weights), upload(x), y);
    return verify(y, want);
}
