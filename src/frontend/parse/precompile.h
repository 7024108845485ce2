#pragma once

#include <string>
#include <vector>

#include "smemlint/frontend/options.h"
#include "smemlint/support/footprint.h"
#include "stand_ins.h"

namespace smemlint::frontend {

/// What decides whether precompiled headers may stand for their text.
struct HeaderTerms {
  std::vector<Footprint::Fact> footprint;
  std::vector<std::uint64_t>
      words;  ///< The sorted hashes of all their identifiers: the macros that could matter.
  std::vector<std::string>
      lookedFor;  ///< The names in their #include lines, which an include folder could hide.

  [[nodiscard]] bool mentions(llvm::StringRef word) const;
};

struct Precompiled {
  HeaderTerms terms;
  std::string bytes;  ///< Empty if the headers have errors, or are not all the system's.
};

/// Precompiles the prelude; or, if `generated` has that, its opening on top of it.
Precompiled precompile(Options options, std::vector<std::string> settings, const Generated& generated);

}  // namespace smemlint::frontend
