// PyTorch's atomics, checks and bindings.
#pragma once
#pragma clang system_header

#define gpuAtomicAdd(address, value) __smemlint_atomic_add(address, value)
#define gpuAtomicAddNoReturn gpuAtomicAdd
// Only the value that these leave differs from a sum's.
#define gpuAtomicMax gpuAtomicAdd
#define gpuAtomicMin gpuAtomicAdd
#define gpuAtomicMul gpuAtomicAdd

// A template, so that a project's own overload wins.
template <class T, std::enable_if_t<!std::is_arithmetic_v<T> || (std::is_integral_v<T> && sizeof(T) != 4 && !std::is_same_v<T, unsigned long long>), int> = 0>
__device__ T atomicAdd(T* address, typename std::common_type<T>::type value) {
  return __smemlint_atomic_add(address, value);
}

#define TORCH_VERSION_MAJOR 2
#define TORCH_VERSION_MINOR 9
#define TORCH_VERSION_PATCH 0
#define TORCH_API
#define C10_API
#define C10_EXPORT
#define C10_HOST __host__
#define C10_UNUSED
#define C10_ALWAYS_INLINE inline
#define C10_RESTRICT __restrict__
#define C10_LIKELY(condition) (condition)
#define C10_UNLIKELY(condition) (condition)
#define C10_DIAGNOSTIC_PUSH_AND_IGNORED_IF_DEFINED(warning)
#define C10_DIAGNOSTIC_POP()
#define C10_LAUNCH_BOUNDS_0 __launch_bounds__(256, 4)
#define C10_WARP_SIZE 32
#define C10_HOST_DEVICE __host__ __device__
#define C10_DEVICE __device__
#define C10_LAUNCH_BOUNDS_1(threads) __launch_bounds__(threads)
#define C10_LAUNCH_BOUNDS_2(threads, blocks) __launch_bounds__(threads, blocks)
#define CUDA_KERNEL_LOOP_TYPE(i, n, Index) \
  for (Index i = blockIdx.x * blockDim.x + threadIdx.x; i < (n); i += blockDim.x * gridDim.x)
#define CUDA_KERNEL_LOOP(i, n) CUDA_KERNEL_LOOP_TYPE(i, n, int)
#define CUDA_KERNEL_ASSERT_MSG(condition, message) assert(condition)
#define CUDA_KERNEL_ASSERT(condition) assert(condition)
// A statement, as in PyTorch, so that it needs no semicolon.
#define TORCH_CHECK(condition, ...) if (!(condition)) { abort(); }
#define TORCH_CHECK_EQ(a, b) TORCH_CHECK((a) == (b))
#define TORCH_CHECK_NE(a, b) TORCH_CHECK((a) != (b))
#define TORCH_CHECK_LT(a, b) TORCH_CHECK((a) < (b))
#define TORCH_CHECK_LE(a, b) TORCH_CHECK((a) <= (b))
#define TORCH_CHECK_GT(a, b) TORCH_CHECK((a) > (b))
#define TORCH_CHECK_GE(a, b) TORCH_CHECK((a) >= (b))
#define TORCH_CHECK_VALUE TORCH_CHECK
#define TORCH_CHECK_TYPE TORCH_CHECK
#define TORCH_CHECK_INDEX TORCH_CHECK
#define TORCH_CHECK_NOT_IMPLEMENTED TORCH_CHECK
#define STD_TORCH_CHECK TORCH_CHECK
#define TORCH_INTERNAL_ASSERT_DEBUG_ONLY(...)
#define C10_THROW_ERROR(...) abort()
#define TORCH_WARN_ONCE(...) ((void)0)
#define TORCH_INTERNAL_ASSERT TORCH_CHECK
#define AT_ASSERT TORCH_CHECK
#define AT_ASSERTM TORCH_CHECK
#define AT_ERROR(...) abort()
#define TORCH_WARN(...) ((void)0)
#define C10_CUDA_CHECK(call) ((void)(call))
#define AT_CUDA_CHECK C10_CUDA_CHECK
#define STD_CUDA_CHECK C10_CUDA_CHECK
#define TORCH_ERROR_CODE_CHECK(call) ((void)(call));
#define TORCH_CUDABLAS_CHECK C10_CUDA_CHECK
#define C10_CUDA_KERNEL_LAUNCH_CHECK() ((void)0)
#define STD_CUDA_KERNEL_LAUNCH_CHECK() ((void)0)

// Bindings instantiate the templates that they register.
#define SMEMLINT_JOIN_(a, b) a##b
#define SMEMLINT_JOIN(a, b) SMEMLINT_JOIN_(a, b)
#define PYBIND11_MODULE(name, module) void SMEMLINT_JOIN(__smemlint_module_, __COUNTER__)(__smemlint_unknown & module)
#define TORCH_LIBRARY PYBIND11_MODULE
#define TORCH_LIBRARY_FRAGMENT PYBIND11_MODULE
#define TORCH_LIBRARY_IMPL(name, key, module) PYBIND11_MODULE(name, module)
#define STABLE_TORCH_LIBRARY TORCH_LIBRARY
#define STABLE_TORCH_LIBRARY_FRAGMENT TORCH_LIBRARY
#define STABLE_TORCH_LIBRARY_IMPL TORCH_LIBRARY_IMPL
#define TORCH_BOX(...) __VA_ARGS__
#define TORCH_FN(...) __VA_ARGS__
#define TORCH_SELECTIVE_NAME(name) name
#define TORCH_SELECTIVE_SCHEMA(schema) schema
