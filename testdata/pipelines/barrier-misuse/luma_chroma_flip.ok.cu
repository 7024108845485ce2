// Mirrors a luma row on four warps and, at the same time, a chroma row on two more.
// args: -- -arch=sm_90a
#include <vector>

constexpr int kLuma = 128, kChroma = 64;
constexpr int kLumaBarrier = 1, kChromaBarrier = 2;

__device__ void named_sync(int id, int count) { asm volatile("bar.sync %0, %1;" ::"r"(id), "r"(count) : "memory"); }

__global__ void luma_chroma_flip(const int *in, int *out) {
    __shared__ int luma[kLuma], chroma[kChroma];
    if (threadIdx.x < kLuma) {
        luma[threadIdx.x] = in[threadIdx.x];
        named_sync(kLumaBarrier, kLuma);
        out[threadIdx.x] = luma[kLuma - 1 - threadIdx.x];
    } else {
        const int i = threadIdx.x - kLuma;
        chroma[i] = in[threadIdx.x];
        named_sync(kChromaBarrier, kChroma);
        out[threadIdx.x] = chroma[kChroma - 1 - i];
    }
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
    auto in = sample<int>(kLuma + kChroma, 255);
    std::vector<int> want(in.size());
    int *out = upload(want);
    for (int i = 0; i < kLuma; ++i) want[i] = in[kLuma - 1 - i];
    for (int i = 0; i < kChroma; ++i) want[kLuma + i] = in[kLuma + kChroma - 1 - i];
    luma_chroma_flip<<<1, kLuma + kChroma>>>(upload(in), out);
    return verify(out, want);
}
