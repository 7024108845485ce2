// Two warpgroups swap their halves of a vector to form sums in the first half and differences in the second.
// args: -- -arch=sm_90a
#include <vector>

constexpr int kHalf = 128, kThreads = 2 * kHalf, kFirstReady = 1;

__device__ void named_sync(int id, int count) { asm volatile("bar.sync %0, %1;" ::"r"(id), "r"(count) : "memory"); } // expect: barrier-deadlock
__device__ void named_arrive(int id, int count) { asm volatile("bar.arrive %0, %1;" ::"r"(id), "r"(count) : "memory"); }

__global__ void __launch_bounds__(kThreads) butterfly_halves(const int *in, int *out) {
    __shared__ int exchange[2][kHalf];
    const int group = threadIdx.x / kHalf, other = 1 - group, i = threadIdx.x % kHalf;
    const int mine = in[threadIdx.x];
    exchange[group][i] = mine;
    named_sync(kFirstReady + other, kThreads); // expect: barrier-deadlock
    named_arrive(kFirstReady + group, kThreads);
    out[threadIdx.x] = group == 0 ? mine + exchange[other][i] : exchange[other][i] - mine;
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
    auto in = sample<int>(kThreads, 999);
    std::vector<int> want(kThreads);
    int *out = upload(want);
    for (int i = 0; i < kHalf; ++i) {
        want[i] = in[i] + in[kHalf + i];
        want[kHalf + i] = in[i] - in[kHalf + i];
    }
    butterfly_halves<<<1, kThreads>>>(upload(in), out);
    return verify(out, want);
}
