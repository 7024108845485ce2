#include "matrix_layout.h"

#include <algorithm>

namespace smemlint::exec {
namespace {

constexpr std::int64_t kPiece = 16;
constexpr std::int64_t kMaxRows = 256;

/// The swizzle mode. Even values are wgmma's modes, which permute 16-byte pieces.
unsigned layoutOf(const MatrixOperand& operand) { return operand.descriptor >> 61; }
/// The swizzle mode that permutes pairs of pieces, in atoms of four 128-byte lines.
constexpr unsigned kPairedPieces = 1;

/// The start of each piece of 16 bytes.
std::vector<std::int64_t> pieces(const MatrixOperand& operand) {
  const auto field = [&](unsigned shift) {
    return static_cast<std::int64_t>(operand.descriptor >> shift & 0x3fff) * kPiece;
  };
  const std::int64_t leading = field(16);
  const std::int64_t stride = field(32);
  const bool paired = layoutOf(operand) == kPairedPieces;
  const unsigned swizzle = paired ? 1 : layoutOf(operand) / 2;
  const std::int64_t height = paired ? 4 : 8;
  const std::int64_t unit = paired ? 2 * kPiece : kPiece;
  const std::int64_t width = swizzle == 0 ? kPiece : 256 >> swizzle;
  const std::int64_t across = width / kPiece;
  const std::int64_t rows = std::min(operand.rows, kMaxRows);
  const std::int64_t element = operand.transposedElement;

  std::vector<std::int64_t> starts;
  // A line is contiguous in memory: a row, or a column if the operand is transposed.
  const std::int64_t lines = element == 0 ? rows : operand.depth / element;
  const std::int64_t perLine = (element == 0 ? operand.depth : rows * element) / kPiece;
  const bool swapsOffsets = element != 0 && swizzle == 0;
  for (std::int64_t line = element == 0 ? operand.firstRow : 0; line < lines; ++line) {
    for (std::int64_t piece = operand.firstRow * element / kPiece; piece < perLine; ++piece) {
      const std::int64_t plain = field(0) + line % height * width + piece % across * kPiece +
                                 line / height * (swapsOffsets ? leading : stride) +
                                 piece / across * (swapsOffsets ? stride : leading);
      starts.push_back(plain ^ (plain >> 7 & (width / unit - 1)) * unit);
    }
  }
  return starts;
}

}  // namespace

bool hasKnownLayout(const MatrixOperand& operand) {
  // Bits 49 to 52 shift the swizzle pattern or make the leading offset an address.
  const bool isPlain = (operand.descriptor >> 49 & 0xf) == 0;
  return isPlain &&
         (layoutOf(operand) == kPairedPieces ? operand.transposedElement != 0 : layoutOf(operand) % 2 == 0);
}

std::vector<ByteRange> byteRanges(const MatrixOperand& operand) {
  std::vector<std::int64_t> starts = pieces(operand);
  std::ranges::sort(starts);
  std::vector<ByteRange> ranges;
  for (const std::int64_t start : starts) {
    if (ranges.empty() || start > ranges.back().offset + ranges.back().bytes) ranges.push_back({start});
    ranges.back().bytes = start + kPiece - ranges.back().offset;
  }
  return ranges;
}

}  // namespace smemlint::exec
