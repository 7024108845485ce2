// Stands in for PyTorch's headers where they are missing: enough for extensions to instantiate and launch
// their kernels. Functions have no bodies, so what they return is unknown.
#pragma once
#pragma clang system_header

// Beside the real headers, this file stands only for those that their build left out.
#ifndef __SMEMLINT_REAL_TORCH__

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include <array>
#include <cfloat>
#include <complex>
#include <iostream>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <sstream>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "torch/scalars.cuh"
#include "torch/tensor.cuh"
#include "torch/macros.cuh"
#include "torch/dispatch.cuh"

#endif
