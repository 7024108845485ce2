// Stands in for PyTorch's headers where they are missing: enough for extensions to instantiate and launch
// their kernels. Functions have no bodies, so what they return is unknown.
#pragma once
#pragma clang system_header

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include <array>
#include <iostream>
#include <limits>
#include <optional>
#include <sstream>
#include <string>
#include <tuple>
#include <tuple>
#include <vector>

namespace c10 {

#define SMEMLINT_SMALL_FLOAT(Name, Native)                                 \
  struct alignas(2) Name {                                                 \
    unsigned short x;                                                      \
    Name() = default;                                                      \
    __host__ __device__ Name(float value) : Name(Native(value)) {}         \
    __host__ __device__ Name(const Native& value) { *(Native*)this = value; } \
    __host__ __device__ operator float() const { return float(*(const Native*)this); } \
    __host__ __device__ operator Native() const { return *(const Native*)this; } \
    SMEMLINT_COMPOUND(Name, +) SMEMLINT_COMPOUND(Name, -) SMEMLINT_COMPOUND(Name, *) SMEMLINT_COMPOUND(Name, /) \
  };
#define SMEMLINT_COMPOUND(Name, op) \
  __host__ __device__ Name& operator op##=(float other) { return *this = Name(float(*this) op other); }
SMEMLINT_SMALL_FLOAT(Half, __half)
SMEMLINT_SMALL_FLOAT(BFloat16, __nv_bfloat16)

// These overloads avoid an ambiguity between float and CUDA's own type.
#define SMEMLINT_OPERATOR(Result, Wide, Left, op, Right) \
  __host__ __device__ inline Result operator op(Left a, Right b) { return Wide(a) op Wide(b); }
#define SMEMLINT_MIXED(Result, Wide, Name, op, Other) \
  SMEMLINT_OPERATOR(Result, Wide, Name, op, Other) SMEMLINT_OPERATOR(Result, Wide, Other, op, Name)
#define SMEMLINT_ARITHMETIC(Name, op)                                                              \
  SMEMLINT_OPERATOR(Name, float, Name, op, Name)                                                   \
  SMEMLINT_MIXED(float, float, Name, op, float) SMEMLINT_MIXED(double, double, Name, op, double)   \
  SMEMLINT_MIXED(Name, float, Name, op, int) SMEMLINT_MIXED(Name, float, Name, op, int64_t)
#define SMEMLINT_COMPARISON(Name, op)                                                              \
  SMEMLINT_OPERATOR(bool, float, Name, op, Name)                                                   \
  SMEMLINT_MIXED(bool, float, Name, op, float) SMEMLINT_MIXED(bool, double, Name, op, double)      \
  SMEMLINT_MIXED(bool, float, Name, op, int)
#define SMEMLINT_OPERATORS(Name)                                                                   \
  SMEMLINT_ARITHMETIC(Name, +) SMEMLINT_ARITHMETIC(Name, -) SMEMLINT_ARITHMETIC(Name, *)           \
  SMEMLINT_ARITHMETIC(Name, /) SMEMLINT_COMPARISON(Name, ==) SMEMLINT_COMPARISON(Name, !=)         \
  SMEMLINT_COMPARISON(Name, <) SMEMLINT_COMPARISON(Name, <=) SMEMLINT_COMPARISON(Name, >)          \
  SMEMLINT_COMPARISON(Name, >=)                                                                    \
  __host__ __device__ inline Name operator-(Name a) { return -float(a); }
SMEMLINT_OPERATORS(Half)
SMEMLINT_OPERATORS(BFloat16)

__device__ inline Half __ldg(const Half* address) { return *address; }
__device__ inline BFloat16 __ldg(const BFloat16* address) { return *address; }

enum class ScalarType {
  Float, Double, Half, BFloat16, Byte, Char, Short, Int, Long, Bool, ComplexFloat, ComplexDouble,
  Float8_e4m3fn, Float8_e5m2, UInt16, UInt32, UInt64
};
constexpr ScalarType kFloat = ScalarType::Float, kFloat32 = kFloat, kDouble = ScalarType::Double,
                     kFloat64 = kDouble, kHalf = ScalarType::Half, kFloat16 = kHalf,
                     kBFloat16 = ScalarType::BFloat16, kByte = ScalarType::Byte, kUInt8 = kByte,
                     kChar = ScalarType::Char, kInt8 = kChar, kShort = ScalarType::Short, kInt16 = kShort,
                     kInt = ScalarType::Int, kInt32 = kInt, kLong = ScalarType::Long, kInt64 = kLong,
                     kBool = ScalarType::Bool, kFloat8_e4m3fn = ScalarType::Float8_e4m3fn,
                     kFloat8_e5m2 = ScalarType::Float8_e5m2;
template <typename>
struct CppTypeToScalarType {
  static const ScalarType value;
};
std::ostream& operator<<(std::ostream&, ScalarType);
const char* toString(ScalarType);

enum class DeviceType { CUDA, CPU };
constexpr DeviceType kCUDA = DeviceType::CUDA, kCPU = DeviceType::CPU;
using DeviceIndex = signed char;
struct Device {
  Device(DeviceType, int = -1);
  int index() const;
  bool is_cuda() const;
  DeviceType type() const;
  bool operator==(const Device&) const;
};

template <class T>
struct ArrayRef {
  ArrayRef(T);
  ArrayRef(std::initializer_list<T>);
  ArrayRef(const std::vector<T>&);
  T operator[](size_t) const;
  size_t size() const;
  std::vector<T> vec() const;
  bool operator==(const ArrayRef&) const;
  const T* items;
};
using IntArrayRef = ArrayRef<int64_t>;
using std::nullopt;
using std::optional;

struct TensorOptions {
  TensorOptions();
  TensorOptions(ScalarType);
  TensorOptions(DeviceType);
  TensorOptions(Device);
  ScalarType dtype() const;
  TensorOptions dtype(ScalarType) const;
  template <class... Place>
  TensorOptions device(Place...) const;
  TensorOptions requires_grad(bool) const;
};
TensorOptions dtype(ScalarType);
TensorOptions device(Device);

struct DeviceGuard {
  template <class... Place>
  DeviceGuard(Place...);
};
using OptionalDeviceGuard = DeviceGuard;

namespace cuda {
struct CUDAStream {
  operator cudaStream_t() const;
  cudaStream_t stream() const;
};
CUDAStream getCurrentCUDAStream(int = -1);
CUDAStream getDefaultCUDAStream(int = -1);
using CUDAGuard = DeviceGuard;
using OptionalCUDAGuard = DeviceGuard;
int current_device();
}  // namespace cuda
}  // namespace c10

namespace at {
using namespace c10;

struct DefaultPtrTraits {};
struct RestrictPtrTraits {};

template <class T, size_t N, class Traits = DefaultPtrTraits, class Index = int64_t>
struct TensorAccessor {
  __host__ __device__ Index size(Index axis) const { return sizes_[axis]; }
  __host__ __device__ Index stride(Index axis) const { return strides_[axis]; }
  __host__ __device__ T* data() const { return data_; }
  __host__ __device__ decltype(auto) operator[](Index i) const {
    if constexpr (N == 1) {
      return data_[i * strides_[0]];
    } else {
      TensorAccessor<T, N - 1, Traits, Index> row;
      row.data_ = data_ + i * strides_[0];
      for (size_t axis = 1; axis < N; ++axis) {
        row.sizes_[axis - 1] = sizes_[axis];
        row.strides_[axis - 1] = strides_[axis];
      }
      return row;
    }
  }
  T* data_;
  Index sizes_[N];
  Index strides_[N];
};
template <class T, size_t N, class Traits = DefaultPtrTraits, class Index = int64_t>
using PackedTensorAccessor = TensorAccessor<T, N, Traits, Index>;
template <class T, size_t N, class Traits = DefaultPtrTraits, class Index = int64_t>
using GenericPackedTensorAccessor = TensorAccessor<T, N, Traits, Index>;
template <class T, size_t N, class Traits = DefaultPtrTraits>
using PackedTensorAccessor32 = TensorAccessor<T, N, Traits, int32_t>;
template <class T, size_t N, class Traits = DefaultPtrTraits>
using PackedTensorAccessor64 = TensorAccessor<T, N, Traits, int64_t>;

struct Tensor {
  struct Type {
    operator ScalarType() const;
    bool is_cuda() const;
    ScalarType scalarType() const;
  };
  int64_t size(int64_t) const;
  int64_t stride(int64_t) const;
  IntArrayRef sizes() const;
  IntArrayRef strides() const;
  int64_t dim() const;
  int64_t ndimension() const;
  int64_t numel() const;
  int64_t element_size() const;
  int64_t get_device() const;
  bool defined() const;
  bool is_cuda() const;
  bool is_contiguous() const;
  Type type() const;
  ScalarType scalar_type() const;
  ScalarType dtype() const;
  Device device() const;
  TensorOptions options() const;
  template <class T = void>
  T* data_ptr() const;
  template <class T = void>
  T* mutable_data_ptr() const;
  template <class T = void>
  const T* const_data_ptr() const;
  template <class T>
  T* data() const;
  template <class T>
  T item() const;
  template <class T, size_t N, class Traits = DefaultPtrTraits, class Index = int64_t>
  TensorAccessor<T, N, Traits, Index> packed_accessor() const;
  template <class T, size_t N, class Traits = DefaultPtrTraits>
  PackedTensorAccessor32<T, N, Traits> packed_accessor32() const;
  template <class T, size_t N, class Traits = DefaultPtrTraits>
  PackedTensorAccessor64<T, N, Traits> packed_accessor64() const;
  Tensor operator[](int64_t) const;
#define SMEMLINT_METHOD(name)   \
  template <class... Arguments> \
  Tensor name(Arguments...) const; \
  Tensor name(std::initializer_list<int64_t>, TensorOptions = {}) const;
  SMEMLINT_METHOD(contiguous) SMEMLINT_METHOD(clone) SMEMLINT_METHOD(to) SMEMLINT_METHOD(view)
  SMEMLINT_METHOD(reshape) SMEMLINT_METHOD(permute) SMEMLINT_METHOD(transpose) SMEMLINT_METHOD(squeeze)
  SMEMLINT_METHOD(unsqueeze) SMEMLINT_METHOD(sum) SMEMLINT_METHOD(zero_) SMEMLINT_METHOD(fill_)
  SMEMLINT_METHOD(copy_) SMEMLINT_METHOD(resize_) SMEMLINT_METHOD(new_zeros) SMEMLINT_METHOD(new_empty)
  SMEMLINT_METHOD(cpu) SMEMLINT_METHOD(cuda)
  void* identity;
};
using Dtype = ScalarType;
Device device_of(const Tensor&);

#define SMEMLINT_FACTORY(name)                   \
  template <class... Arguments>                  \
  Tensor name(IntArrayRef, const Arguments&...); \
  template <class... Arguments>                  \
  Tensor name##_like(const Tensor&, const Arguments&...);
SMEMLINT_FACTORY(empty)
SMEMLINT_FACTORY(zeros)
SMEMLINT_FACTORY(ones)
SMEMLINT_FACTORY(full)

template <class T, bool Device = true>
using acc_type = std::conditional_t<std::is_integral_v<T>, int64_t, std::conditional_t<sizeof(T) == 2, float, T>>;
template <class T>
using opmath_type = std::conditional_t<std::is_class_v<T>, float, T>;
template <class T>
__host__ __device__ constexpr T ceil_div(T a, T b) {
  return (a + b - 1) / b;
}

template <class T>
struct numeric_limits {
  using Wide = std::numeric_limits<opmath_type<T>>;
  __host__ __device__ static T lowest() { return Wide::lowest(); }
  __host__ __device__ static T max() { return Wide::max(); }
  __host__ __device__ static T lower_bound() { return lowest(); }
  __host__ __device__ static T upper_bound() { return max(); }
};

namespace cuda {
using namespace c10::cuda;
cudaDeviceProp* getCurrentDeviceProperties();
constexpr int warp_size() { return 32; }
template <class T>
__host__ __device__ constexpr T ATenCeilDiv(T a, T b) {
  return ceil_div(a, b);
}
}  // namespace cuda
}  // namespace at

namespace torch {
using namespace at;
namespace cuda = at::cuda;
}  // namespace torch

#define gpuAtomicAdd(address, value) __smemlint_atomic_add(address, value)
#define gpuAtomicAddNoReturn(address, value) __smemlint_atomic_add(address, value)
template <class T, class U>
__device__ T __smemlint_atomic_add(T* address, U value);

#define C10_WARP_SIZE 32
#define C10_HOST_DEVICE __host__ __device__
#define C10_DEVICE __device__
#define C10_LAUNCH_BOUNDS_1(threads) __launch_bounds__(threads)
#define C10_LAUNCH_BOUNDS_2(threads, blocks) __launch_bounds__(threads, blocks)
#define CUDA_KERNEL_LOOP(i, n) for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < (n); i += blockDim.x * gridDim.x)
#define CUDA_KERNEL_ASSERT(condition) assert(condition)
#define TORCH_CHECK(condition, ...) ((condition) ? (void)0 : abort())
#define TORCH_INTERNAL_ASSERT TORCH_CHECK
#define AT_ASSERT TORCH_CHECK
#define AT_ASSERTM TORCH_CHECK
#define AT_ERROR(...) abort()
#define TORCH_WARN(...) ((void)0)
#define C10_CUDA_CHECK(call) ((void)(call))
#define AT_CUDA_CHECK C10_CUDA_CHECK
#define C10_CUDA_KERNEL_LAUNCH_CHECK() ((void)0)

// Bindings hold no launches. As templates that nothing instantiates, their bodies need not make sense.
#define SMEMLINT_JOIN_(a, b) a##b
#define SMEMLINT_JOIN(a, b) SMEMLINT_JOIN_(a, b)
#define PYBIND11_MODULE(name, module) \
  template <class Module>             \
  void SMEMLINT_JOIN(__smemlint_module_, __LINE__)(Module & module)
#define TORCH_LIBRARY PYBIND11_MODULE
#define TORCH_LIBRARY_FRAGMENT PYBIND11_MODULE
#define TORCH_LIBRARY_IMPL(name, key, module) PYBIND11_MODULE(name, module)

// Dispatch instantiates one type of each size that the real macro would.
template <at::ScalarType>
struct __smemlint_scalar {
  using type = float;
};
#define SMEMLINT_SCALAR(Name, Type)                 \
  template <>                                       \
  struct __smemlint_scalar<at::ScalarType::Name> { \
    using type = Type;                              \
  };
SMEMLINT_SCALAR(Double, double)
SMEMLINT_SCALAR(Half, at::Half)
SMEMLINT_SCALAR(BFloat16, at::BFloat16)
SMEMLINT_SCALAR(Byte, uint8_t)
SMEMLINT_SCALAR(Char, int8_t)
SMEMLINT_SCALAR(Short, int16_t)
SMEMLINT_SCALAR(Int, int32_t)
SMEMLINT_SCALAR(Long, int64_t)
SMEMLINT_SCALAR(Bool, bool)
#define SMEMLINT_CASE(alias, scalar, ...)                  \
  case scalar: {                                           \
    using alias = typename __smemlint_scalar<scalar>::type; \
    return __VA_ARGS__();                                  \
  }
#define AT_DISPATCH_CASE(scalar, ...) SMEMLINT_CASE(scalar_t, scalar, __VA_ARGS__)
#define AT_DISPATCH_SWITCH(type, name, ...)  \
  [&] {                                      \
    switch (at::ScalarType(type)) {          \
      __VA_ARGS__                            \
      default: abort();                      \
    }                                        \
  }()
#define AT_DISPATCH_CASE_FLOATING_TYPES(...) \
  AT_DISPATCH_CASE(at::kFloat, __VA_ARGS__) AT_DISPATCH_CASE(at::kDouble, __VA_ARGS__)
#define AT_DISPATCH_CASE_INTEGRAL_TYPES(...) \
  AT_DISPATCH_CASE(at::kInt, __VA_ARGS__) AT_DISPATCH_CASE(at::kLong, __VA_ARGS__)
#define AT_DISPATCH_CASE_REDUCED_FLOATING_TYPES(...) AT_DISPATCH_CASE(at::kHalf, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES(type, name, ...) \
  AT_DISPATCH_SWITCH(type, name, AT_DISPATCH_CASE_FLOATING_TYPES(__VA_ARGS__))
#define AT_DISPATCH_INTEGRAL_TYPES(type, name, ...) \
  AT_DISPATCH_SWITCH(type, name, AT_DISPATCH_CASE_INTEGRAL_TYPES(__VA_ARGS__))
#define AT_DISPATCH_REDUCED_FLOATING_TYPES(type, name, ...) \
  AT_DISPATCH_SWITCH(type, name, AT_DISPATCH_CASE(at::kHalf, __VA_ARGS__))
#define AT_DISPATCH_INDEX_TYPES(type, name, ...) \
  AT_DISPATCH_SWITCH(type, name, SMEMLINT_CASE(index_t, at::kLong, __VA_ARGS__))
#define AT_DISPATCH_FLOATING_TYPES_AND(extra, type, name, ...) \
  AT_DISPATCH_SWITCH(type, name, AT_DISPATCH_CASE_FLOATING_TYPES(__VA_ARGS__) AT_DISPATCH_CASE(extra, __VA_ARGS__))
#define AT_DISPATCH_FLOATING_TYPES_AND2(extra, other, ...) AT_DISPATCH_FLOATING_TYPES_AND(extra, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND3(extra, other, ...) AT_DISPATCH_FLOATING_TYPES_AND2(extra, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND_HALF(...) AT_DISPATCH_FLOATING_TYPES_AND(at::kHalf, __VA_ARGS__)
#define AT_DISPATCH_INTEGRAL_TYPES_AND(extra, ...) AT_DISPATCH_INTEGRAL_TYPES(__VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES AT_DISPATCH_FLOATING_TYPES
#define AT_DISPATCH_ALL_TYPES_AND AT_DISPATCH_FLOATING_TYPES_AND
#define AT_DISPATCH_ALL_TYPES_AND2 AT_DISPATCH_FLOATING_TYPES_AND2
#define AT_DISPATCH_ALL_TYPES_AND3 AT_DISPATCH_FLOATING_TYPES_AND3
#define AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES AT_DISPATCH_FLOATING_TYPES

// The state of a random generator, as a kernel is given it.
namespace at {
struct PhiloxCudaState {
  uint64_t seed_;
  uint64_t offset_;
};
namespace cuda::philox {
__host__ __device__ inline std::tuple<uint64_t, uint64_t> unpack(PhiloxCudaState state) {
  return {state.seed_, state.offset_};
}
}  // namespace cuda::philox
}  // namespace at
