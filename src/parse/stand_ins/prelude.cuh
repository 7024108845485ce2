// Read before every file: what nvcc provides or tolerates and Clang does not.
#pragma clang system_header

// Replaces Clang's threadIdx, blockIdx and so on, which cannot be copied.
#define __CUDA_BUILTIN_VARS_H

struct uint3;
struct dim3;

#define SMEMLINT_AXIS(special, axis)                                      \
  __declspec(property(get = __fetch_builtin_##axis)) unsigned axis;       \
  __attribute__((device, always_inline)) static unsigned __fetch_builtin_##axis() { \
    return __nvvm_read_ptx_sreg_##special##_##axis();                     \
  }
#define SMEMLINT_INDEX(name, special)                                     \
  struct __cuda_builtin_##name##_t {                                      \
    SMEMLINT_AXIS(special, x) SMEMLINT_AXIS(special, y) SMEMLINT_AXIS(special, z) \
    __attribute__((device)) operator uint3() const;                       \
    __attribute__((device)) operator dim3() const;                        \
  };                                                                      \
  extern const __attribute__((device, weak)) __cuda_builtin_##name##_t name;
SMEMLINT_INDEX(threadIdx, tid)
SMEMLINT_INDEX(blockIdx, ctaid)
SMEMLINT_INDEX(blockDim, ntid)
SMEMLINT_INDEX(gridDim, nctaid)

__attribute__((device)) const int warpSize = 32;

#include <__clang_cuda_runtime_wrapper.h>

// Standard headers that nvcc, or a missing header, would have included.
#include <assert.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>

#include <algorithm>
#include <type_traits>
#include <utility>

// Poses as nvcc with Clang as the host compiler.
#define __NVCC__ 1
#undef __CUDA__

#define SMEMLINT_UNPACK(...) __VA_ARGS__
#undef __block_size__
#define __block_size__(block, ...) \
  __attribute__((annotate("smemlint.block_size", SMEMLINT_UNPACK block __VA_OPT__(, SMEMLINT_UNPACK __VA_ARGS__))))

#undef __managed__
#define __managed__ __attribute__((device))

// Clang's own attribute discards variables that nvcc accepts, such as those with a constructor.
#undef __shared__
#define __shared__ __attribute__((smemlint_shared))

#define SMEMLINT_MIN_MAX(R, A, B)                                  \
  __host__ inline R min(A a, B b) { return (R)b < (R)a ? b : a; } \
  __host__ inline R max(A a, B b) { return (R)a < (R)b ? b : a; }
#define SMEMLINT_MIN_MAX_PAIR(A, B) \
  SMEMLINT_MIN_MAX(A, A, A) SMEMLINT_MIN_MAX(B, B, B) SMEMLINT_MIN_MAX(B, A, B) SMEMLINT_MIN_MAX(B, B, A)
SMEMLINT_MIN_MAX_PAIR(int, unsigned)
SMEMLINT_MIN_MAX_PAIR(long, unsigned long)
SMEMLINT_MIN_MAX_PAIR(long long, unsigned long long)
SMEMLINT_MIN_MAX_PAIR(float, double)

using std::isfinite;
using std::isinf;
using std::isnan;

// nvcc lets device code name a host function where it is not evaluated.
namespace std {
template <class T>
__device__ typename add_rvalue_reference<T>::type declval() noexcept;
}

// What smemlint inserts to mend code that only nvcc accepts: a value in braces, and an object of a given type.
#define SMEMLINT_TO_CLASS \
  template <class T, typename std::enable_if<std::is_class<T>::value && !__is_aggregate(T), int>::type = 0>
struct __smemlint_empty {
  SMEMLINT_TO_CLASS __host__ __device__ operator T() const { return T{}; }
};
struct __smemlint_pair {
  template <class A, class B>
  __host__ __device__ __smemlint_pair(const A& a, const B& b) : x(a), y(b) {}
  SMEMLINT_TO_CLASS __host__ __device__ operator T() const { return T{x, y}; }
  float x, y;
};
template <class T>
extern __device__ typename std::remove_reference<T>::type __smemlint_object;

// The type of a parameter that a missing header would have declared.
template <class Name>
struct __smemlint_missing {
  void* handle;
};

// Loads and stores with a cache hint.
#define SMEMLINT_LOAD(name) \
  template <class T>        \
  __device__ T name(const T* address) { return *address; }
#define SMEMLINT_STORE(name) \
  template <class T>         \
  __device__ void name(T* address, typename std::common_type<T>::type value) { *address = value; }
SMEMLINT_LOAD(__ldca)
SMEMLINT_LOAD(__ldcg)
SMEMLINT_LOAD(__ldcs)
SMEMLINT_LOAD(__ldcv)
SMEMLINT_LOAD(__ldlu)
SMEMLINT_STORE(__stcg)
SMEMLINT_STORE(__stcs)
SMEMLINT_STORE(__stwb)
SMEMLINT_STORE(__stwt)

enum {
  __NV_ATOMIC_RELAXED,
  __NV_ATOMIC_CONSUME,
  __NV_ATOMIC_ACQUIRE,
  __NV_ATOMIC_RELEASE,
  __NV_ATOMIC_ACQ_REL,
  __NV_ATOMIC_SEQ_CST
};
enum {
  __NV_THREAD_SCOPE_THREAD,
  __NV_THREAD_SCOPE_BLOCK,
  __NV_THREAD_SCOPE_CLUSTER,
  __NV_THREAD_SCOPE_DEVICE,
  __NV_THREAD_SCOPE_SYSTEM
};
#define __nv_atomic_load_n(address, order, ...) __atomic_load_n(address, order)
#define __nv_atomic_store_n(address, value, order, ...) __atomic_store_n(address, value, order)
#define __nv_atomic_exchange_n(address, value, order, ...) __atomic_exchange_n(address, value, order)
#define __nv_atomic_fetch_add(address, value, order, ...) __atomic_fetch_add(address, value, order)
#define __nv_atomic_fetch_sub(address, value, order, ...) __atomic_fetch_sub(address, value, order)
#define __nv_atomic_fetch_and(address, value, order, ...) __atomic_fetch_and(address, value, order)
#define __nv_atomic_fetch_or(address, value, order, ...) __atomic_fetch_or(address, value, order)
#define __nv_atomic_fetch_xor(address, value, order, ...) __atomic_fetch_xor(address, value, order)
#define __nv_atomic_fetch_min(address, value, order, ...) __atomic_fetch_min(address, value, order)
#define __nv_atomic_fetch_max(address, value, order, ...) __atomic_fetch_max(address, value, order)
#define __nv_atomic_compare_exchange_n(address, expected, value, weak, order, ...) \
  __atomic_compare_exchange_n(address, expected, value, weak, order, __ATOMIC_RELAXED)
#define __nv_atomic_compare_exchange(address, expected, value, ...) \
  __nv_atomic_compare_exchange_n(address, expected, *(value), __VA_ARGS__)
#define __nv_atomic_load(address, result, ...) (void)(*(result) = __nv_atomic_load_n(address, __VA_ARGS__))
#define __nv_atomic_store(address, value, ...) __nv_atomic_store_n(address, *(value), __VA_ARGS__)
#define __nv_atomic_exchange(address, value, result, ...) \
  (void)(*(result) = __nv_atomic_exchange_n(address, *(value), __VA_ARGS__))
#define __nv_atomic_add(...) (void)__nv_atomic_fetch_add(__VA_ARGS__)
#define __nv_atomic_sub(...) (void)__nv_atomic_fetch_sub(__VA_ARGS__)
#define __nv_atomic_and(...) (void)__nv_atomic_fetch_and(__VA_ARGS__)
#define __nv_atomic_or(...) (void)__nv_atomic_fetch_or(__VA_ARGS__)
#define __nv_atomic_xor(...) (void)__nv_atomic_fetch_xor(__VA_ARGS__)
#define __nv_atomic_min(...) (void)__nv_atomic_fetch_min(__VA_ARGS__)
#define __nv_atomic_max(...) (void)__nv_atomic_fetch_max(__VA_ARGS__)
#define __nv_atomic_thread_fence(...) __threadfence()

#define SMEMLINT_WIDE_ATOMICS(scope)                                                                         \
  template <class T>                                                                                         \
  __device__ typename std::enable_if<sizeof(T) == 16, T>::type atomicExch##scope(T* address, T value);      \
  template <class T>                                                                                         \
  __device__ typename std::enable_if<sizeof(T) == 16, T>::type atomicCAS##scope(T* address, T old, T value);
SMEMLINT_WIDE_ATOMICS()
SMEMLINT_WIDE_ATOMICS(_block)
SMEMLINT_WIDE_ATOMICS(_system)

// Arithmetic on pairs of floats.
#define SMEMLINT_PAIRWISE(mode)                                                       \
  __device__ inline float2 __fadd2_##mode(float2 a, float2 b) {                       \
    return make_float2(__fadd_##mode(a.x, b.x), __fadd_##mode(a.y, b.y));             \
  }                                                                                   \
  __device__ inline float2 __fmul2_##mode(float2 a, float2 b) {                       \
    return make_float2(__fmul_##mode(a.x, b.x), __fmul_##mode(a.y, b.y));             \
  }                                                                                   \
  __device__ inline float2 __ffma2_##mode(float2 a, float2 b, float2 c) {             \
    return make_float2(__fmaf_##mode(a.x, b.x, c.x), __fmaf_##mode(a.y, b.y, c.y));   \
  }
SMEMLINT_PAIRWISE(rn)
SMEMLINT_PAIRWISE(rz)
SMEMLINT_PAIRWISE(rd)
SMEMLINT_PAIRWISE(ru)

__device__ inline void* __nv_aligned_device_malloc(size_t size, size_t) { return malloc(size); }

// Clang has no extended lambdas, so their traits are false.
#define __nv_is_extended_device_lambda_closure_type(...) false
#define __nv_is_extended_host_device_lambda_closure_type(...) false
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) false

// What newer toolkits have removed and old code still uses.
#if CUDART_VERSION >= 13000
cudaError_t cudaThreadSynchronize();
cudaError_t cudaThreadExit();
#endif
#if CUDART_VERSION >= 12000
struct textureReference {
  int normalized;
  cudaTextureFilterMode filterMode;
  cudaTextureAddressMode addressMode[3];
  cudaChannelFormatDesc channelDesc;
};
template <class T, int Kind = 1, cudaTextureReadMode Mode = cudaReadModeElementType>
struct __attribute__((device_builtin_texture_type)) texture : textureReference {};

template <class T, cudaTextureReadMode Mode>
struct __smemlint_texel {
  typedef T type;
};
template <class T>
struct __smemlint_texel<T, cudaReadModeNormalizedFloat> {
  typedef typename std::conditional<std::is_class<T>::value, float4, float>::type type;
};
#define SMEMLINT_FETCH(name)                                                 \
  template <class T, int Kind, cudaTextureReadMode Mode, class... Position> \
  __device__ typename __smemlint_texel<T, Mode>::type name(const texture<T, Kind, Mode>&, Position...);
SMEMLINT_FETCH(tex1Dfetch)
SMEMLINT_FETCH(tex1D)
SMEMLINT_FETCH(tex2D)
SMEMLINT_FETCH(tex3D)
SMEMLINT_FETCH(tex1DLayered)
SMEMLINT_FETCH(tex2DLayered)
template <class... Arguments>
cudaError_t cudaBindTexture(Arguments...);
template <class... Arguments>
cudaError_t cudaBindTexture2D(Arguments...);
template <class... Arguments>
cudaError_t cudaBindTextureToArray(Arguments...);
template <class Texture>
cudaError_t cudaUnbindTexture(Texture);
#endif

#include "launch_probe.cuh"

// From here on, the user's files see the macros of the build's compiler.
#define __SMEMLINT_PRELUDE__
