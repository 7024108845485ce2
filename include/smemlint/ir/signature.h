#pragma once

#include <set>
#include <string>

#include "smemlint/ir/instr.h"

namespace smemlint::ir {

/// What another file has to know of a kernel to launch it.
struct KernelSignature {
  /// A pointer's element type, which decides how its buffer can safely be filled.
  enum class PointeeKind : std::uint8_t { Other, Int8, Int16, Int32, Int64, Half, Float, Double, Pointers };

  /// A scalar parameter, or one scalar member of a struct parameter.
  struct Scalar {
    std::uint32_t parameter = 0;
    std::uint64_t offset = 0;  ///< The byte offset within the parameter.
    Type type = Type::I32;
    PointeeKind contents = PointeeKind::Other;
  };

  std::string expression;  ///< Names the kernel unambiguously at the end of its file.
  std::vector<Scalar> scalars;
  std::string refusal;  ///< Why another file cannot launch the kernel; empty if it can.
};

/// The linker symbols that a file's host code needs from other files and non-default libraries.
struct UndefinedSymbols {
  std::set<std::string> functions;
  std::set<std::string> variables;
};

}  // namespace smemlint::ir
