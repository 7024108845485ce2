#pragma once

#include <optional>

#include "target.h"

/// Make's variables and text functions.
namespace smemlint::project::make {

/// Splits at the first of `signs` outside any reference such as `$(A:b=c)`. With none, the second part is
/// empty.
std::pair<llvm::StringRef, llvm::StringRef> splitOutside(llvm::StringRef text, llvm::StringRef signs);

/// What the `%` of a pattern stands for in `word`; nothing if they do not match.
std::optional<llvm::StringRef> stemOf(llvm::StringRef word, llvm::StringRef pattern);
std::string withStem(llvm::StringRef pattern, llvm::StringRef stem);

class Variables {
 public:
  /// Runs a line such as `NAME += text`.
  void assign(llvm::StringRef line);
  std::string expand(llvm::StringRef text);

  std::map<std::string, std::string> values;
  std::string toEvaluate;  ///< The lines that `$(eval ...)` has been given, which the reader must take.

 private:
  std::string expandWithin(llvm::StringRef text);
  std::string valueOf(llvm::StringRef reference);
  std::string call(llvm::StringRef function, llvm::StringRef operands);

  unsigned references_ = 0;
};

}  // namespace smemlint::project::make
