#pragma once

#include "smemlint/ir/instr.h"

namespace smemlint::symbolic {

/// A strided interval: low, low + stride, ..., high. U64 values are read as signed.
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
  [[nodiscard]] std::uint64_t steps() const { return isPoint() ? 0 : width() / stride; }
  /// Intersects the range with [from, to]. If the result would be empty, returns false and changes nothing.
  bool clip(std::int64_t from, std::int64_t to);

  auto operator<=>(const Range&) const = default;
};

Range join(Range a, Range b);

std::vector<std::int64_t> zeroAndPowersOfTwo(ir::Type type);

constexpr bool overflowIsUndefined(ir::Op op, ir::Type type) {
  return (op == ir::Op::Add || op == ir::Op::Sub || op == ir::Op::Mul) &&
         (type == ir::Type::I32 || type == ir::Type::I64 || type == ir::Type::Ptr);
}

struct ResultRange {
  Range range;
  bool wraps = false;  ///< The exact result may lie outside the type.
};

/// The range of an integer operation's result. `type` is as in ir::Instr.
ResultRange bound(ir::Op op, ir::Type type, Range a, Range b);

}  // namespace smemlint::symbolic
