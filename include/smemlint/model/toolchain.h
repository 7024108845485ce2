#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace smemlint {

/// Values by name. An empty one stands for a macro that is not defined.
using Macros = std::map<std::string, std::string>;

enum class CudaCompiler : std::uint8_t { Nvcc, Clang, Nvrtc };

/// What a build's command says of its compilers, beyond the flags that Clang is given.
struct Toolchain {
  CudaCompiler compiler = CudaCompiler::Nvcc;
  std::string hostCompiler;              ///< The file name of nvcc's; empty if the command names none.
  Macros hostMacros;                     ///< What flags such as -fopenmp do to the host compiler's own.
  std::vector<std::string> otherArchs;   ///< The build compiles for these too, and they are not analysed.
  std::vector<std::string> unreadFlags;  ///< They can change the code, and are not honoured.

  bool operator==(const Toolchain&) const = default;
};

}  // namespace smemlint
