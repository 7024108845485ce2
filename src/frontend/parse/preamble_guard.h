#pragma once

namespace clang {
class Preprocessor;
}

namespace smemlint::frontend {

/// What headers may do that their precompiled form would not.
struct LooseEnds {
  int openPragmas = 0;  ///< Clang keeps only some of the stacks that `push` and `begin` add to.
  bool namesMainFile = false;

  [[nodiscard]] bool any() const { return openPragmas != 0 || namesMainFile; }
};

void watchLooseEnds(LooseEnds& ends, clang::Preprocessor& preprocessor);

}  // namespace smemlint::frontend
