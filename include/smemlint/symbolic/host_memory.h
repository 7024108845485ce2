#pragma once

#include <map>

#include "smemlint/symbolic/terms.h"

namespace smemlint::symbolic {

/// The contents of host memory, as terms. A state of memory is a symbol, so that it merges at joins and is
/// forgotten in loops like any variable.
class HostMemory {
 public:
  explicit HostMemory(Terms& terms) : terms_(terms) {}

  /// A state of which nothing is known.
  Term unknown() { return terms_.symbol(ir::Type::U64, kOnUniform); }
  /// The state after a write. `value` is kNoTerm if it is unknown.
  Term store(Term state, Term address, std::int64_t bytes, Term value);
  /// Unknown contents are symbols, the same for each load until a write comes between.
  Term load(Term state, Term address, ir::Type type);

 private:
  struct Write {
    Term before;
    Term address;
    std::int64_t bytes;
    Term value;
  };

  enum class Overlap : std::uint8_t { None, Exact, Unknown };

  [[nodiscard]] Overlap overlapOf(const Write& write, Term address, std::int64_t bytes) const;
  Term resolve(Term state, Term address, ir::Type type);

  Terms& terms_;
  llvm::DenseMap<Term, Write> writes_;
  std::map<std::tuple<Term, Term, ir::Type>, Term> loads_;
};

}  // namespace smemlint::symbolic
