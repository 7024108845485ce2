// One warpgroup smooths a signal while the other builds a triangular window; then they are multiplied.
// args: -- -arch=sm_90a
#include <algorithm>
#include <vector>

constexpr int kGroup = 128, kThreads = 2 * kGroup;

__device__ void named_sync(int id, int count) { asm volatile("bar.sync %0, %1;" ::"r"(id), "r"(count) : "memory"); } // expect: barrier-deadlock

__global__ void __launch_bounds__(kThreads) windowed_signal(const int *signal, int *out) {
    __shared__ int raw[kGroup], smooth[kGroup], window[kGroup];
    const int i = threadIdx.x % kGroup;
    if (threadIdx.x < kGroup) {
        raw[i] = signal[i];
        named_sync(1, kThreads); // expect: barrier-deadlock
        smooth[i] = raw[i] + raw[(i + 1) % kGroup];
    } else {
        window[i] = min(i, kGroup - 1 - i);
    }
    __syncthreads(); // expect: barrier-deadlock
    if (threadIdx.x < kGroup) out[i] = smooth[i] * window[i];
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
    auto signal = sample<int>(kGroup, 200);
    std::vector<int> want(kGroup);
    int *out = upload(want);
    for (int i = 0; i < kGroup; ++i) want[i] = (signal[i] + signal[(i + 1) % kGroup]) * std::min(i, kGroup - 1 - i);
    windowed_signal<<<1, kThreads>>>(upload(signal), out);
    return verify(out, want);
}
