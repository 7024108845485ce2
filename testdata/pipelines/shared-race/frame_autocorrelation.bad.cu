// Accumulates lag-one products over frames that one warpgroup stages for another.
// args: -- -arch=sm_90a
#include <vector>

constexpr int kFrame = 128, kFrames = 6, kThreads = 2 * kFrame;
enum Barrier { kFull = 1, kEmpty = 2 };

__device__ void named_sync(int id, int count) { asm volatile("bar.sync %0, %1;" ::"r"(id), "r"(count) : "memory"); }
__device__ void named_arrive(int id, int count) { asm volatile("bar.arrive %0, %1;" ::"r"(id), "r"(count) : "memory"); }

__global__ void __launch_bounds__(kThreads) frame_autocorrelation(const int *in, int frames, int *out) {
    __shared__ int frame[kFrame];
    const int i = threadIdx.x % kFrame;
    if (threadIdx.x < kFrame) {
        for (int f = 0; f < frames; ++f) {
            const int next = in[f * kFrame + i];
            if (f > 0) named_sync(kEmpty, kThreads);
            frame[i] = next; // expect: shared-race
            named_arrive(kFull, kThreads);
        }
    } else {
        int sum = 0;
        for (int f = 0; f < frames; ++f) {
            named_sync(kFull, kThreads);
            if (f + 1 < frames) named_arrive(kEmpty, kThreads);
            sum += frame[i] * frame[(i + 1) % kFrame]; // expect: shared-race
        }
        out[i] = sum;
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
    auto in = sample<int>(kFrames * kFrame, 60);
    std::vector<int> want(kFrame);
    int *out = upload(want);
    for (int i = 0; i < kFrames * kFrame; ++i) want[i % kFrame] += in[i] * in[i / kFrame * kFrame + (i + 1) % kFrame];
    frame_autocorrelation<<<1, kThreads>>>(upload(in), kFrames, out);
    return verify(out, want);
}
