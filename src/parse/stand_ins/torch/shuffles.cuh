// Stands in for ATen/cuda/DeviceUtils.cuh. Projects that do not include it define these names themselves.
#pragma once
#pragma clang system_header

#include "../torch.cuh"

#define SMEMLINT_SHUFFLE(name, shuffle)                                        \
  template <class T>                                                           \
  __device__ T name(T value, int lane, int width = 32, unsigned mask = ~0U) {  \
    return shuffle(mask, static_cast<at::opmath_type<T>>(value), lane, width); \
  }
SMEMLINT_SHUFFLE(WARP_SHFL, __shfl_sync)
SMEMLINT_SHUFFLE(WARP_SHFL_UP, __shfl_up_sync)
SMEMLINT_SHUFFLE(WARP_SHFL_DOWN, __shfl_down_sync)
SMEMLINT_SHUFFLE(WARP_SHFL_XOR, __shfl_xor_sync)

__device__ inline unsigned ACTIVE_MASK() { return __activemask(); }
__device__ inline void WARP_SYNC(unsigned mask = ~0U) { __syncwarp(mask); }
__device__ inline unsigned WARP_BALLOT(int predicate, unsigned mask = ~0U) { return __ballot_sync(mask, predicate); }
