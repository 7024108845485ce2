#pragma once

__device__ inline float mirror(float value) {
  __shared__ float slots[TILE];
  slots[threadIdx.x] = value;
  return slots[TILE - 1 - threadIdx.x];
}
