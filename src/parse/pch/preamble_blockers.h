#pragma once

namespace clang {
class Preprocessor;
}

namespace smemlint::parse {

/// What headers may do that their precompiled form would not.
struct PreambleBlockers {
  int openPragmas = 0;  ///< Clang keeps only some of the stacks that `push` and `begin` add to.
  bool namesMainFile = false;

  [[nodiscard]] bool any() const { return openPragmas != 0 || namesMainFile; }
};

void watchPreambleBlockers(PreambleBlockers& ends, clang::Preprocessor& preprocessor);

}  // namespace smemlint::parse
