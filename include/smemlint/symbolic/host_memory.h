#pragma once

#include <map>

#include "smemlint/symbolic/terms.h"

namespace smemlint::symbolic {

/// The contents of host memory, as terms. A state of memory is a symbol, so that it merges at joins and is
/// forgotten in loops like any variable.
class HostMemory {
 public:
  /// The version of memory that may change between any two reads.
  static constexpr std::uint32_t kVolatile = UINT32_MAX;

  /// The version of a local variable that only the slice can change.
  static constexpr std::uint32_t kPrivate = UINT32_MAX - 1;

  explicit HostMemory(Terms& terms) : terms_(terms) {}

  /// A state of which nothing is known.
  Term unknown() { return terms_.symbol(ir::Type::U64, kOnUniform); }
  /// The state after a write. `value` is kNoTerm if it is unknown.
  Term store(Term state, Term address, std::int64_t bytes, Term value, std::uint32_t version);
  /// Unknown contents are symbols, the same for each load until a write or another version comes between.
  Term load(Term state, Term address, ir::Type type, std::uint32_t version);

 private:
  struct Write {
    Term before;
    Term address;
    std::int64_t bytes;
    Term value;
    std::uint32_t version;

    [[nodiscard]] bool lastsUntil(std::uint32_t later) const {
      return version == kPrivate || (version == later && later != kVolatile);
    }
  };

  enum class Overlap : std::uint8_t { None, Exact, Unknown };

  [[nodiscard]] Overlap overlapOf(const Write& write, Term address, std::int64_t bytes) const;
  Term resolve(Term state, Term address, ir::Type type, std::uint32_t version);

  Terms& terms_;
  llvm::DenseMap<Term, Write> writes_;
  std::map<std::tuple<Term, Term, ir::Type, std::uint32_t>, Term> loads_;
};

}  // namespace smemlint::symbolic
