#pragma once

#include <llvm/ADT/StringSet.h>

namespace smemlint::project {

/// The functions that a source seems to define and use. It is judged by its tokens alone, to choose what is
/// worth parsing.
struct FunctionNames {
  static FunctionNames in(llvm::StringRef text);

  llvm::StringSet<> defined;
  llvm::StringSet<> declared;
  llvm::StringSet<> called;  ///< Also the kernels that are launched.
  llvm::StringSet<> values;  ///< Names that stand as a value, as a function's address would.
};

}  // namespace smemlint::project
