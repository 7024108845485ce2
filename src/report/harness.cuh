#include <cuda_runtime.h>

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <valarray>
#include <vector>

namespace smemlint {

inline void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

// A vector would pack bools.
template <typename T>
void put(void* to, const std::valarray<T>& values) {
  check(cudaMemcpy(to, &values[0], values.size() * sizeof(T), cudaMemcpyHostToDevice));
}

template <typename T>
char* symbol(const T& variable) {
  void* address = nullptr;
  check(cudaGetSymbolAddress(&address, variable));
  return static_cast<char*>(address);
}

// A buffer of `after` MiB, with `before` MiB ahead of it, whose elements differ but harm nothing.
template <typename T, typename Element>
char* buffer(size_t before, size_t after, Element element) {
  std::valarray<T> values(((before + after) << 20) / sizeof(T));
  for (size_t i = 0; i < values.size(); ++i) values[i] = element(i * 2654435761u >> 12);
  void* start = nullptr;
  check(cudaMalloc(&start, values.size() * sizeof(T)));
  put(start, values);
  return static_cast<char*>(start) + (before << 20);
}

inline char* zeros(size_t before, size_t after) {
  return buffer<int64_t>(before, after, [](size_t) { return 0; });
}

template <typename T>
char* integers(size_t before, size_t after) {
  return buffer<T>(before, after, [](size_t seed) { return seed % 8; });
}

template <typename T>
char* fractions(size_t before, size_t after) {
  return buffer<T>(before, after, [](size_t seed) { return T(1 + seed % 1024) / 1024; });
}

inline char* halves(size_t before, size_t after) {
  return buffer<uint16_t>(before, after, [](size_t seed) { return 0x3800 + seed % 1024; });
}

inline char* pointers(size_t before, size_t after) {
  char* target = zeros(before, after);
  return buffer<char*>(before, after, [=](size_t) { return target; });
}

class Launch {
 public:
  template <typename... Parameters>
  explicit Launch(void (*kernel)(Parameters...))
      : kernel_(reinterpret_cast<const void*>(kernel)), arguments_{std::vector<char>(sizeof(Parameters))...} {}

  void shape(dim3 grid, dim3 block, size_t sharedBytes) {
    config_.gridDim = grid;
    config_.blockDim = block;
    config_.dynamicSmemBytes = sharedBytes;
  }

  void inClusters(dim3 cluster) { add(cudaLaunchAttributeClusterDimension).clusterDim = {cluster.x, cluster.y, cluster.z}; }
  void cooperatively() { add(cudaLaunchAttributeCooperative).cooperative = 1; }

  // Sets a parameter, or the member at an offset in it.
  template <typename T>
  void set(size_t parameter, size_t offset, T value) {
    if (offset + sizeof value > arguments_.at(parameter).size()) check(cudaErrorInvalidValue);
    std::memcpy(&arguments_[parameter][offset], &value, sizeof value);
  }

  int run() {
    std::vector<void*> addresses;
    for (std::vector<char>& argument : arguments_) addresses.push_back(argument.data());
    config_.attrs = attributes_.data();
    config_.numAttrs = attributes_.size();
    check(cudaFuncSetAttribute(kernel_, cudaFuncAttributeMaxDynamicSharedMemorySize, config_.dynamicSmemBytes));
    check(cudaLaunchKernelExC(&config_, kernel_, addresses.data()));
    check(cudaDeviceSynchronize());
    return 0;
  }

 private:
  cudaLaunchAttributeValue& add(cudaLaunchAttributeID id) {
    attributes_.push_back({id});
    return attributes_.back().val;
  }

  const void* kernel_;
  std::vector<std::vector<char>> arguments_;
  std::vector<cudaLaunchAttribute> attributes_;
  cudaLaunchConfig_t config_ = {};
};

}  // namespace smemlint
