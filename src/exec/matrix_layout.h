#pragma once

#include <cstdint>
#include <vector>

namespace smemlint::exec {

/// An operand of wgmma, tcgen05.mma or tcgen05.cp (PTX ISA 9.7.15.5.1.2).
struct MatrixOperand {
  std::uint64_t descriptor = 0;
  std::int64_t rows = 0;  ///< M or N.
  /// For an operand that is contiguous along its rows, the size of an element. Otherwise 0.
  std::int64_t transposedElement = 0;
  std::int64_t depth = 32;    ///< The bytes of a row.
  std::int64_t firstRow = 0;  ///< Those before it are left out.
};

struct ByteRange {
  std::int64_t offset = 0;
  std::uint32_t bytes = 0;

  bool operator==(const ByteRange&) const = default;
};

/// Whether footprint() heeds every field that the descriptor sets. Otherwise it gives the likeliest bytes.
bool hasKnownLayout(const MatrixOperand& operand);

/// The bytes that it takes up, in ascending order and with neighbours joined.
std::vector<ByteRange> dependencies(const MatrixOperand& operand);

}  // namespace smemlint::exec
