#pragma once

#include <cstdint>
#include <vector>

namespace smemlint::exec {

/// An operand of wgmma, tcgen05.mma or tcgen05.cp (PTX ISA 9.7.15.5.1.2).
struct MatrixOperand {
  std::uint64_t descriptor = 0;
  std::int64_t rows = 0;  ///< The M or N of the multiplication.
  /// The element size of a transposed operand; otherwise 0.
  std::int64_t transposedElement = 0;
  std::int64_t depth = 32;    ///< The bytes of a row.
  std::int64_t firstRow = 0;  ///< Earlier rows are left out.
};

struct ByteRange {
  std::int64_t offset = 0;
  std::uint32_t bytes = 0;

  bool operator==(const ByteRange&) const = default;
};

/// True if byteRanges() models every field that the descriptor sets; otherwise it guesses.
bool hasKnownLayout(const MatrixOperand& operand);

/// The bytes that an operand occupies, sorted and merged.
std::vector<ByteRange> byteRanges(const MatrixOperand& operand);

}  // namespace smemlint::exec
