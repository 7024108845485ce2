#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace smemlint::ir {

enum class Op : std::uint8_t {
#define OP(Name, text, Category, flags) Name,
#include "smemlint/ir/ops.def"
};

enum class Category : std::uint8_t {
  Arithmetic,  ///< A function of its operands.
  Source,      ///< Yields an input, such as a parameter, threadIdx or an unknown.
  Access,      ///< Reads or writes the address in its first operand.
  Sync,
  Exchange,  ///< Passes values between the lanes of a warp, and orders no memory.
  Control,
  Unmodelled,
  Host,
};

enum Flag : std::uint16_t {
  kNoFlags = 0,
  kProvable = 1 << 0,  ///< The prover supports the op, and declines code with any other.
  kCompares = 1 << 1,
  kCommutes = 1 << 2,
  kKeepsAtZero = 1 << 3,  ///< Yields its first operand if the second is 0.
  kScalar = 1 << 4,       ///< Accesses one value of its type, rather than a number of bytes.
  kAcrossWarps = 1 << 5,
  kHandshake = 1 << 6,  ///< Signals or awaits other threads, so no execution may be skipped.
  kOpensScope = 1 << 7,
  kNamesScope = 1 << 8,
  kAcrossBlocks = 1 << 9,  ///< Needs all blocks of a cluster to be simulated together.
  kNamesLanes = 1 << 10,   ///< Waits for the lanes of the mask in its first operand.
};

struct OpTraits {
  std::string_view name;
  Category category;
  unsigned flags;
};

inline constexpr std::array kTraits{
#define OP(Name, text, Kind, flags) OpTraits{text, Category::Kind, flags},
#include "smemlint/ir/ops.def"
};

constexpr const OpTraits& traitsOf(Op op) { return kTraits[static_cast<std::size_t>(op)]; }
constexpr bool has(Op op, Flag flag) { return (traitsOf(op).flags & flag) != 0; }

constexpr bool isArithmetic(Op op) { return traitsOf(op).category == Category::Arithmetic; }
constexpr bool isAccess(Op op) { return traitsOf(op).category == Category::Access; }
constexpr bool isSync(Op op) { return traitsOf(op).category == Category::Sync; }
constexpr bool isExchange(Op op) { return traitsOf(op).category == Category::Exchange; }
constexpr bool isComparison(Op op) { return has(op, kCompares); }
constexpr bool opensScope(Op op) { return has(op, kOpensScope); }

/// Whether `op` has no side effects.
constexpr bool isPure(Op op) {
  const Category category = traitsOf(op).category;
  return category == Category::Arithmetic || category == Category::Source || category == Category::Exchange;
}

}  // namespace smemlint::ir
