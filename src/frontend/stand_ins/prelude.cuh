// Read before every file: what nvcc provides or tolerates and Clang does not.
#pragma clang system_header

#include <__clang_cuda_runtime_wrapper.h>

// nvcc's own headers bring these in, and a missing header may have hidden them.
#include <assert.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>

#include <algorithm>
#include <type_traits>

#define __NVCC__ 1

#define SMEMLINT_UNPACK(...) __VA_ARGS__
#undef __block_size__
#define __block_size__(block, ...) __attribute__((annotate("smemlint.block_size", SMEMLINT_UNPACK block)))

#undef __managed__
#define __managed__ __attribute__((device))

#ifdef SMEMLINT_RELAXED_SHARED
// Clang discards shared variables that nvcc accepts, such as those with a constructor.
#undef __shared__
#define __shared__ __attribute__((annotate("smemlint.shared"), device))
#endif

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
#define __nv_atomic_thread_fence(...) __threadfence()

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
