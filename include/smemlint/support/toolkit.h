#pragma once

#include <string>
#include <vector>

namespace smemlint {

inline constexpr const char* kNoCudaHeaders =
    "no CUDA headers found; install a CUDA toolkit, or run 'pip install nvidia-cuda-runtime nvidia-cuda-crt "
    "nvidia-cuda-cccl' beside smemlint's wheel, or name a toolkit with --cuda-path";

/// The folders in which a CUDA toolkit may keep its headers: `include`, and as conda has it, one for each
/// target.
std::vector<std::string> toolkitHeaderFolders(const std::string& root);

}  // namespace smemlint
