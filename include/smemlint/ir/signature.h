#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "smemlint/ir/instr.h"

namespace smemlint::ir {

/// What another file has to know of a kernel to launch it.
struct Signature {
  /// What a pointer leads to, as far as that decides which bits are harmless there.
  enum class Contents : std::uint8_t { Other, Int8, Int16, Int32, Int64, Half, Float, Double, Pointers };

  /// One of Program::params.
  struct Scalar {
    std::uint32_t parameter = 0;
    std::uint64_t offset = 0;  ///< Within the parameter.
    Type type = Type::I32;
    Contents contents = Contents::Other;
  };

  std::string expression;  ///< Names this kernel and no other, at the end of its file.
  std::vector<Scalar> scalars;
  std::string refusal;  ///< Why no other file can name it or make up its arguments.
};

/// What the host code of a file needs from other files, and from libraries that nvcc does not link by itself,
/// as the linker names it.
struct UndefinedSymbols {
  std::set<std::string> functions;
  std::set<std::string> variables;
};

}  // namespace smemlint::ir
