#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace smemlint {

/// Macro values by name. An empty value means undefined.
using Macros = std::map<std::string, std::string>;

enum class CudaCompiler : std::uint8_t { Nvcc, Clang, Nvrtc };

/// The compilers that a compile command names.
struct Toolchain {
  CudaCompiler compiler = CudaCompiler::Nvcc;
  std::string hostCompiler;              ///< The file name of nvcc's host compiler, if given.
  Macros hostMacros;                     ///< Host compiler macros changed by flags such as -fopenmp.
  std::vector<std::string> otherArchs;   ///< The build's other architectures.
  std::vector<std::string> unreadFlags;  ///< Ignored flags that could change the code.

  bool operator==(const Toolchain&) const = default;
};

}  // namespace smemlint
