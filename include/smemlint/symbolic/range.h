#pragma once

#include <cstdint>
#include <vector>

#include "smemlint/ir/instr.h"

namespace smemlint::symbolic {

/// The numbers low, low + stride, ... up to high. Like a constant, a U64 is read as signed.
struct Range {
  std::int64_t low = 0;
  std::int64_t high = 0;
  std::int64_t stride = 0;  ///< 0 for a single number.

  static Range of(ir::Type type);
  static Range point(std::int64_t value) { return {value, value, 0}; }
  static Range between(std::int64_t low, std::int64_t high) { return {low, high, low == high ? 0 : 1}; }

  [[nodiscard]] bool isPoint() const { return low == high; }
  [[nodiscard]] bool within(std::int64_t from, std::int64_t to) const { return from <= low && high <= to; }
  [[nodiscard]] std::uint64_t width() const {
    return static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low);
  }
  /// Cuts the range down to the bounds. Returns false, and leaves it alone, if nothing would remain.
  bool clip(std::int64_t from, std::int64_t to);

  bool operator==(const Range&) const = default;
};

Range join(Range a, Range b);

/// The values of an integer type that have at most one bit set.
std::vector<std::int64_t> zeroAndPowersOfTwo(ir::Type type);

/// Whether a program whose operation overflows has no meaning, so that a proof may disregard the case.
constexpr bool overflowIsUndefined(ir::Op op, ir::Type type) {
  return (op == ir::Op::Add || op == ir::Op::Sub || op == ir::Op::Mul) &&
         (type == ir::Type::I32 || type == ir::Type::I64 || type == ir::Type::Ptr);
}

struct Bounds {
  Range range;
  bool wraps = false;  ///< The exact result may lie outside the type.
};

/// The results of an integer operation, of which `type` means what it does in an instruction.
Bounds bound(ir::Op op, ir::Type type, Range a, Range b);

}  // namespace smemlint::symbolic
