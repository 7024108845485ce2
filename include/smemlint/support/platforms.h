#pragma once

#include <string_view>

/// What the name of a macro or a build option says about the platform that it is for.
namespace smemlint {

/// True if a word of the name is another vendor's or another system's, as in `USE_ROCM` or `_WIN32`.
bool namesOtherPlatform(std::string_view name);

/// True for a switch that turns all CUDA code on, such as `WITH_CUDA`, but not `NO_CUDA` or `CUDA_FAST_MATH`.
bool turnsCudaOn(std::string_view name);

}  // namespace smemlint
