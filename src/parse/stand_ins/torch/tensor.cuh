// Tensors, and the parts of PyTorch's host interface that lead to a launch.
#pragma once
#pragma clang system_header

// smemlint declares each name that the stand-ins lack when a file first uses it: as a static member of
// __smemlint_open, or in PyTorch's namespaces. Its type is __smemlint_unknown.
struct __smemlint_open {};
struct __smemlint_unknown;

// smemlint has models of these two.
template <class T>
__host__ __device__ T __smemlint_lost();
template <class T, class U>
__device__ T __smemlint_atomic_add(T* address, U value);

namespace c10 {

enum class DeviceType { CUDA, CPU, Meta };
constexpr DeviceType kCUDA = DeviceType::CUDA, kCPU = DeviceType::CPU;
using DeviceIndex = signed char;
struct Device : __smemlint_open {
  Device(DeviceType, int = -1);
  Device(const char*);
  int index() const;
  bool is_cuda() const;
  DeviceType type() const;
  bool operator==(const Device&) const;
  bool operator!=(const Device&) const;
};

template <class T>
struct ArrayRef : __smemlint_open {
  ArrayRef();
  ArrayRef(const T*, size_t);
  template <size_t N>
  ArrayRef(const std::array<T, N>&);
  ArrayRef(T);
  ArrayRef(std::initializer_list<T>);
  ArrayRef(const std::vector<T>&);
  T operator[](size_t) const;
  size_t size() const;
  const T* begin() const;
  const T* end() const;
  const T* data() const;
  T back() const;
  std::vector<T> vec() const;
  friend bool operator==(const ArrayRef&, const ArrayRef&) { return __smemlint_lost<bool>(); }
  friend bool operator!=(const ArrayRef&, const ArrayRef&) { return __smemlint_lost<bool>(); }
  const T* items;
};
using IntArrayRef = ArrayRef<int64_t>;
template <class T, size_t = 0>
using SmallVector = std::vector<T>;
template <class T>
using intrusive_ptr = std::shared_ptr<T>;
template <class T>
using MaybeOwned = std::shared_ptr<T>;
template <class T>
using OptionalArrayRef = std::optional<ArrayRef<T>>;
template <class T>
using List = std::vector<T>;
template <class Key, class Value>
using Dict = std::map<Key, Value>;
enum class MemoryFormat { Contiguous, Preserve, ChannelsLast, ChannelsLast3d };

template <class T>
struct integer_range {
  struct Iterator {
    __host__ __device__ T operator*() const { return value; }
    __host__ __device__ void operator++() { ++value; }
    __host__ __device__ bool operator!=(Iterator end) const { return value < end.value; }
    T value;
  };
  __host__ __device__ Iterator begin() const { return {first}; }
  __host__ __device__ Iterator end() const { return {last}; }
  T first, last;
};
template <class First, class T>
__host__ __device__ integer_range<T> irange(First first, T last) {
  return {T(first), last};
}
template <class T>
__host__ __device__ integer_range<T> irange(T last) {
  return {0, last};
}

using std::string_view;
using std::nullopt;
using std::optional;

struct TypeMeta : __smemlint_open {
  operator ScalarType() const;
  ScalarType toScalarType() const;
  size_t itemsize() const;
  ScalarType type;
};

struct TensorOptions : __smemlint_open {
  TensorOptions(TypeMeta);
  TensorOptions();
  TensorOptions(ScalarType);
  TensorOptions(DeviceType);
  TensorOptions(Device);
  TypeMeta dtype() const;
  TensorOptions dtype(ScalarType) const;
  template <class... Place>
  TensorOptions device(Place...) const;
  TensorOptions requires_grad(bool) const;
};
TensorOptions dtype(ScalarType);
TensorOptions device(Device);

struct DeviceGuard : __smemlint_open {
  template <class... Place>
  DeviceGuard(Place...);
};
using OptionalDeviceGuard = DeviceGuard;

namespace cuda {
struct CUDAStream : __smemlint_open {
  operator cudaStream_t() const;
  cudaStream_t stream() const;
};
CUDAStream getCurrentCUDAStream(int = -1);
CUDAStream getDefaultCUDAStream(int = -1);
using CUDAGuard = DeviceGuard;
using OptionalCUDAGuard = DeviceGuard;
using CUDAStreamGuard = DeviceGuard;
int current_device();
}  // namespace cuda
}  // namespace c10

namespace at {
using namespace c10;

template <class T>
struct DefaultPtrTraits {
  using PtrType = T*;
};
template <class T>
struct RestrictPtrTraits : DefaultPtrTraits<T> {};

template <class T, size_t N, template <class> class Traits = DefaultPtrTraits, class Index = int64_t>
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
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits, class Index = int64_t>
using PackedTensorAccessor = TensorAccessor<T, N, Traits, Index>;
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits, class Index = int64_t>
using GenericPackedTensorAccessor = TensorAccessor<T, N, Traits, Index>;
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
using PackedTensorAccessor32 = TensorAccessor<T, N, Traits, int32_t>;
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
using PackedTensorAccessor64 = TensorAccessor<T, N, Traits, int64_t>;

struct Tensor : __smemlint_open {
  struct Type : __smemlint_open {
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
  int64_t get_device_index() const;
  int64_t storage_offset() const;
  MemoryFormat suggest_memory_format(bool = false) const;
  size_t nbytes() const;
  size_t itemsize() const;
  bool defined() const;
  bool is_cuda() const;
  template <class... Format>
  bool is_contiguous(Format...) const;
  Type type() const;
  ScalarType scalar_type() const;
  TypeMeta dtype() const;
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
  __smemlint_unknown item() const;
  template <class T, size_t N>
  TensorAccessor<T, N> accessor() const;
  template <class T, size_t N, template <class> class Traits = DefaultPtrTraits, class Index = int64_t>
  GenericPackedTensorAccessor<T, N, Traits, Index> generic_packed_accessor() const;
  template <class T, size_t N, template <class> class Traits = DefaultPtrTraits, class Index = int64_t>
  TensorAccessor<T, N, Traits, Index> packed_accessor() const;
  template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
  PackedTensorAccessor32<T, N, Traits> packed_accessor32() const;
  template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
  PackedTensorAccessor64<T, N, Traits> packed_accessor64() const;
  template <class Index>
  Tensor operator[](const Index&) const;
  Tensor operator-() const;
#define SMEMLINT_METHOD(name)   \
  template <class... Arguments> \
  Tensor name(Arguments...) const; \
  Tensor name(std::initializer_list<int64_t>, TensorOptions = {}) const;
  SMEMLINT_METHOD(contiguous) SMEMLINT_METHOD(clone) SMEMLINT_METHOD(to) SMEMLINT_METHOD(view)
  SMEMLINT_METHOD(reshape) SMEMLINT_METHOD(permute) SMEMLINT_METHOD(transpose) SMEMLINT_METHOD(squeeze)
  SMEMLINT_METHOD(unsqueeze) SMEMLINT_METHOD(sum) SMEMLINT_METHOD(zero_) SMEMLINT_METHOD(fill_)
  SMEMLINT_METHOD(copy_) SMEMLINT_METHOD(resize_) SMEMLINT_METHOD(new_zeros) SMEMLINT_METHOD(new_empty)
  SMEMLINT_METHOD(cpu) SMEMLINT_METHOD(cuda) SMEMLINT_METHOD(flatten) SMEMLINT_METHOD(select)
  SMEMLINT_METHOD(narrow) SMEMLINT_METHOD(slice) SMEMLINT_METHOD(expand) SMEMLINT_METHOD(t)
  void* identity;
};
using TensorBase = Tensor;
using TensorList = ArrayRef<Tensor>;

#define SMEMLINT_TENSOR_OPERATOR(op)                                                        \
  template <class Other>                                                                    \
  Tensor operator op(const Tensor&, const Other&);                                          \
  template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>          \
  Tensor operator op(Number, const Tensor&);
SMEMLINT_TENSOR_OPERATOR(+) SMEMLINT_TENSOR_OPERATOR(-) SMEMLINT_TENSOR_OPERATOR(*) SMEMLINT_TENSOR_OPERATOR(/)
SMEMLINT_TENSOR_OPERATOR(+=) SMEMLINT_TENSOR_OPERATOR(-=) SMEMLINT_TENSOR_OPERATOR(*=) SMEMLINT_TENSOR_OPERATOR(/=)
SMEMLINT_TENSOR_OPERATOR(<) SMEMLINT_TENSOR_OPERATOR(<=) SMEMLINT_TENSOR_OPERATOR(>) SMEMLINT_TENSOR_OPERATOR(>=)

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

template <class T>
using opmath_type = std::conditional_t<std::is_class_v<T> && sizeof(T) <= 2, float,
                                       std::conditional_t<std::is_same_v<T, complex<Half>>, complex<float>, T>>;
template <class T, bool Device = true>
using acc_type = std::conditional_t<std::is_integral_v<T> && !std::is_same_v<T, bool>, int64_t, opmath_type<T>>;
template <class T>
__host__ __device__ constexpr T ceil_div(T a, T b) {
  return (a + b - 1) / b;
}
template <class T>
__host__ __device__ constexpr T round_up(T a, T b) {
  return ceil_div(a, b) * b;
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
cudaDeviceProp* getDeviceProperties(int);
constexpr int warp_size() { return 32; }
template <class T>
__host__ __device__ constexpr T ATenCeilDiv(T a, T b) {
  return ceil_div(a, b);
}

namespace detail {
constexpr int CUDA_NUM_THREADS = 1024;
__host__ __device__ constexpr int GET_BLOCKS(int64_t count, int64_t threads = CUDA_NUM_THREADS) {
  return ceil_div(count, threads);
}
}  // namespace detail
}  // namespace cuda

namespace indexing {
using Slice = __smemlint_unknown;
extern const __smemlint_unknown None, Ellipsis;
}  // namespace indexing

namespace detail {
template <class T, int N>
struct Array {
  __host__ __device__ T& operator[](int i) { return data[i]; }
  __host__ __device__ T operator[](int i) const { return data[i]; }
  T data[N];
};
}  // namespace detail

namespace native {
namespace memory {
template <class T, int N>
struct alignas(sizeof(T) * N) aligned_vector {
  T val[N];
};
}  // namespace memory

// A block's reduction has one element of `shared` for each warp, and a barrier before and after it stores there.
namespace cuda_utils {
constexpr int kCUDABlockReduceNumThreads = 512;
#define SMEMLINT_REDUCTION(Name, combined)                                                         \
  template <class T>                                                                               \
  __device__ T WarpReduce##Name(T a) {                                                             \
    for (int step = 16; step != 0; step /= 2) {                                                    \
      const T b = __shfl_down_sync(~0U, static_cast<opmath_type<T>>(a), step);                     \
      a = combined;                                                                                \
    }                                                                                              \
    return a;                                                                                      \
  }                                                                                                \
  template <class T>                                                                               \
  __device__ T BlockReduce##Name(T value, T* shared) {                                             \
    value = WarpReduce##Name(value);                                                               \
    __syncthreads();                                                                               \
    if (threadIdx.x % 32 == 0) shared[threadIdx.x / 32] = value;                                   \
    __syncthreads();                                                                               \
    if (threadIdx.x >= 32) return value;                                                           \
    return WarpReduce##Name(threadIdx.x < blockDim.x / 32 ? shared[threadIdx.x] : T(0));           \
  }
SMEMLINT_REDUCTION(Sum, a + b)
SMEMLINT_REDUCTION(Max, a < b ? b : a)
}  // namespace cuda_utils

template <class T, class Index>
__device__ void fastAtomicAdd(T* tensor, Index index, Index, T value, bool) {
  __smemlint_atomic_add(tensor + index, value);
}
}  // namespace native
}  // namespace at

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

namespace torch {
using namespace at;
namespace cuda = at::cuda;
namespace indexing = at::indexing;
namespace autograd {}
namespace nn {}
namespace headeronly {
using namespace at;
using IntHeaderOnlyArrayRef = IntArrayRef;
template <class T>
using HeaderOnlyArrayRef = ArrayRef<T>;
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits, class Index = int64_t>
using HeaderOnlyTensorAccessor = TensorAccessor<T, N, Traits, Index>;
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits, class Index = int64_t>
using HeaderOnlyGenericPackedTensorAccessor = TensorAccessor<T, N, Traits, Index>;
}  // namespace headeronly
namespace stable {
using namespace at;
namespace accelerator {
using at::DeviceGuard;
using at::DeviceIndex;
}  // namespace accelerator
}  // namespace stable
}  // namespace torch
namespace pybind11 {
template <class...>
using call_guard = __smemlint_unknown;
template <class...>
using class_ = __smemlint_unknown;
template <class...>
using enum_ = __smemlint_unknown;
template <class...>
using init = __smemlint_unknown;
}  // namespace pybind11
namespace py = pybind11;

using AOTITorchError = int32_t;
AOTITorchError aoti_torch_get_current_cuda_stream(int32_t, void**);

// A value of any type that nothing is known of. It can be called, and computed with.
struct __smemlint_unknown : at::Tensor {
  using Self = __smemlint_unknown;
  template <class... Arguments>
  __smemlint_unknown(const Arguments&...);
  template <class... Arguments>
  __host__ __device__ Self operator()(const Arguments&...) const { return __smemlint_lost<Self>(); }
  template <class... Arguments>
  __host__ __device__ Self operator()(std::initializer_list<Self>, const Arguments&...) const { return __smemlint_lost<Self>(); }
  template <class... Arguments>
  __host__ __device__ Self operator()(const Self&, std::initializer_list<Self>, const Arguments&...) const { return __smemlint_lost<Self>(); }
  Self* begin() const;
  Self* end() const;
  __host__ __device__ Self* operator->() const { return __smemlint_lost<Self*>(); }
  __host__ __device__ Self operator*() const { return __smemlint_lost<Self>(); }
  template <class T, std::enable_if_t<!std::is_base_of_v<T, Self>, int> = 0>
  __host__ __device__ operator T() const { return __smemlint_lost<T>(); }

#define SMEMLINT_UNKNOWN_OPERATOR(op)                                                                  \
  template <class Other>                                                                               \
  __host__ __device__ Self operator op(const Other&) const { return __smemlint_lost<Self>(); }         \
  template <class Other, class Same, std::enable_if_t<std::is_scalar_v<Other> && std::is_same_v<Same, Self>, int> = 0> \
  __host__ __device__ friend Self operator op(Other, const Same&) { return __smemlint_lost<Self>(); }
  SMEMLINT_UNKNOWN_OPERATOR(+) SMEMLINT_UNKNOWN_OPERATOR(-) SMEMLINT_UNKNOWN_OPERATOR(*)
  SMEMLINT_UNKNOWN_OPERATOR(/) SMEMLINT_UNKNOWN_OPERATOR(%) SMEMLINT_UNKNOWN_OPERATOR(&)
  SMEMLINT_UNKNOWN_OPERATOR(|) SMEMLINT_UNKNOWN_OPERATOR(<<) SMEMLINT_UNKNOWN_OPERATOR(>>)
  SMEMLINT_UNKNOWN_OPERATOR(<) SMEMLINT_UNKNOWN_OPERATOR(<=) SMEMLINT_UNKNOWN_OPERATOR(>)
  SMEMLINT_UNKNOWN_OPERATOR(>=) SMEMLINT_UNKNOWN_OPERATOR(==) SMEMLINT_UNKNOWN_OPERATOR(!=)
};

// Methods such as `max` and `sort` give a pair of tensors.
namespace std {
template <size_t>
at::Tensor get(const __smemlint_unknown&);
template <>
struct tuple_size<__smemlint_unknown> : integral_constant<size_t, 2> {};
template <size_t kIndex>
struct tuple_element<kIndex, __smemlint_unknown> {
  using type = at::Tensor;
};
}  // namespace std
namespace at {
template <size_t>
Tensor get(const __smemlint_unknown&);
}  // namespace at
