#pragma once

#include <optional>
#include <set>

#include "smemlint/model/toolchain.h"
#include "smemlint/parse/tokens.h"

namespace clang {
class MacroInfo;
class Preprocessor;
}  // namespace clang

namespace smemlint::parse {

/// The tokens of the directive at `start`, to the end of its line.
Tokens restOfLine(clang::SourceLocation start, const clang::Preprocessor& preprocessor);

/// The condition of a directive such as `ifdef X` or `elif X > 1`, as `#if` would spell it.
Tokens conditionOf(llvm::ArrayRef<llvm::StringRef> directive);

/// Evaluates the conditions of `#if` as another build would, in which some macros have other values.
class ConditionEvaluator {
 public:
  /// Takes the other macros as they are at `where`, or now if that is invalid.
  explicit ConditionEvaluator(clang::Preprocessor& preprocessor, clang::SourceLocation where = {})
      : preprocessor_(preprocessor), where_(where) {}

  /// Nothing if the value rests on something like `__has_include`.
  std::optional<bool> holds(llvm::ArrayRef<llvm::StringRef> condition, const Macros& changed = {});

  [[nodiscard]] const clang::MacroInfo* definitionOf(llvm::StringRef name) const;

  /// The macros and the numbers that the conditions so far have used, through other macros too.
  std::set<std::string> names;
  std::set<std::int64_t> numbers;

 private:
  using Words = std::vector<std::string>;

  void expand(llvm::ArrayRef<std::string> words, const Macros& changed, unsigned depth, Words& result);
  [[nodiscard]] Words substitute(const clang::MacroInfo& macro, llvm::ArrayRef<Words> arguments) const;

  clang::Preprocessor& preprocessor_;
  clang::SourceLocation where_;
};

}  // namespace smemlint::parse
