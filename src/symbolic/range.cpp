#include "smemlint/symbolic/range.h"

#include <bit>
#include <numeric>

#include "smemlint/ir/evaluate.h"

namespace smemlint::symbolic {
namespace {

using ir::Op;
using ir::Type;
using Wide = __int128;

constexpr std::int64_t kMaxStride = std::int64_t{1} << 30;

std::int64_t modulo(Wide value, std::int64_t divisor) {
  if ((divisor & (divisor - 1)) == 0) return static_cast<std::int64_t>(value & (divisor - 1));
  const auto rest = static_cast<std::int64_t>(value % divisor);
  return rest < 0 ? rest + divisor : rest;
}

/// A divisor of the number that is small enough to multiply without overflow.
std::int64_t strideOf(Wide number) {
  if (number < 0) number = -number;
  return static_cast<std::int64_t>(number <= kMaxStride ? number
                                                        : std::min<Wide>(number & -number, kMaxStride));
}

/// The numbers in [low, high] congruent to `member` modulo `stride`; the whole interval if there are none.
Range congruent(std::int64_t low, std::int64_t high, Wide member, std::int64_t stride) {
  if (stride <= 1) return Range::between(low, high);
  const Wide first = Wide{low} + modulo(member - low, stride);
  const Wide last = Wide{high} - modulo(high - member, stride);
  if (first > last) return Range::between(low, high);
  return {static_cast<std::int64_t>(first), static_cast<std::int64_t>(last), first == last ? 0 : stride};
}

/// Fits an exact result into its type, wrapping where overflow is defined.
ResultRange fit(Op op, Type type, Wide low, Wide high, std::int64_t stride) {
  const Range all = Range::of(type);
  if (all.low <= low && high <= all.high)
    return {{static_cast<std::int64_t>(low), static_cast<std::int64_t>(high), low == high ? 0 : stride}};
  if (overflowIsUndefined(op, type)) {
    if (high < all.low || low > all.high) return {all};
    return {congruent(static_cast<std::int64_t>(std::max<Wide>(low, all.low)),
                      static_cast<std::int64_t>(std::min<Wide>(high, all.high)), low, stride)};
  }
  const unsigned bits = sizeOf(type) * 8;
  const Wide turns = (low - all.low) >> bits;
  if (turns != (high - all.low) >> bits) {
    const std::int64_t kept = std::min(stride & -stride, std::int64_t{1} << std::min(bits, 30U));
    return {congruent(all.low, all.high, low, kept), true};
  }
  return {fit(op, type, low - (turns << bits), high - (turns << bits), stride).range, true};
}

ResultRange multiply(Op op, Type type, Range a, Range b) {
  const auto [low, high] =
      std::minmax({Wide{a.low} * b.low, Wide{a.low} * b.high, Wide{a.high} * b.low, Wide{a.high} * b.high});
  const std::int64_t stride =
      std::gcd(std::gcd(strideOf(Wide{a.stride} * b.low), strideOf(Wide{b.stride} * a.low)),
               strideOf(Wide{a.stride} * b.stride));
  return fit(op, type, low, high, stride);
}

Range divide(Range a, std::int64_t divisor, bool down) {
  const auto quotient = [&](std::int64_t value) {
    return value / divisor - (down && value % divisor < 0 ? 1 : 0);
  };
  Range result = Range::between(quotient(a.low), quotient(a.high));
  if (!result.isPoint() && a.stride % divisor == 0 && (down || a.low >= 0))
    result.stride = a.stride / divisor;
  return result;
}

/// The remainders, never negative, by a positive divisor.
Range residues(Range a, std::int64_t divisor) {
  if (divide(a, divisor, true).isPoint()) return {modulo(a.low, divisor), modulo(a.high, divisor), a.stride};
  return congruent(0, divisor - 1, a.low, std::gcd(a.stride, divisor));
}

/// A mask of the low bits that are equal throughout the range.
std::int64_t fixedBits(Range a) { return (a.isPoint() ? kMaxStride : a.stride & -a.stride) - 1; }

Range conjunction(Type type, Range a, Range b) {
  if (a.isPoint()) std::swap(a, b);
  if (b.isPoint() && b.low > 0 && b.low < INT64_MAX && std::has_single_bit<std::uint64_t>(b.low + 1))
    return residues(a, b.low + 1);
  Range result = Range::of(type);
  for (const Range side : {a, b}) {
    if (side.low >= 0) result = Range::between(0, std::min(result.high, side.high));
  }
  const std::int64_t known = (fixedBits(a) & (fixedBits(b) | ~a.low)) | (fixedBits(b) & ~b.low);
  return congruent(result.low, result.high, a.low & b.low, ~known & (known + 1));
}

Range disjunction(Op op, Type type, Range a, Range b) {
  Range result = Range::of(type);
  if (a.low >= 0 && b.low >= 0)
    result = Range::between(0, static_cast<std::int64_t>(std::bit_ceil((a.high | b.high) + 1UL) - 1));
  return congruent(result.low, result.high, op == Op::Or ? a.low | b.low : a.low ^ b.low,
                   (fixedBits(a) & fixedBits(b)) + 1);
}

Range truth(bool always, bool never) { return Range::between(always ? 1 : 0, never ? 0 : 1); }

Range equality(Range a, Range b) {
  const std::int64_t stride = std::gcd(a.stride, b.stride);
  const bool apart =
      a.high < b.low || b.high < a.low || (stride > 1 && modulo(Wide{a.low} - b.low, stride) != 0);
  return truth(a.isPoint() && a == b, apart);
}

/// The result range of an operation that depends on signedness.
Range ordered(Op op, Type type, Range a, Range b) {
  const Range all = Range::of(isComparison(op) ? Type::Bool : type);
  if (!isSigned(type) && (a.low < 0 || b.low < 0))
    return op == Op::Rem && b.low > 0 ? Range::between(0, b.high - 1) : all;
  switch (op) {
    case Op::Lt: return truth(a.high < b.low, a.low >= b.high);
    case Op::Min:
      return congruent(std::min(a.low, b.low), std::min(a.high, b.high), a.low, join(a, b).stride);
    case Op::Max:
      return congruent(std::max(a.low, b.low), std::max(a.high, b.high), a.low, join(a, b).stride);
    case Op::Shr:
      if (b.isPoint() && b.within(0, 62)) return divide(a, std::int64_t{1} << b.low, true);
      return Range::between(std::min<std::int64_t>(a.low, 0), std::max<std::int64_t>(a.high, 0));
    case Op::Div:
      if (b.isPoint() && b.low > 0) return divide(a, b.low, false);
      return a.low >= 0 && b.low >= 0 ? Range::between(0, a.high) : all;
    case Op::Rem:
      if (a.low >= 0 && b.isPoint() && b.low > 0) return residues(a, b.low);
      if (a.low >= 0)
        return Range::between(0, b.low >= 0 && b.high > 0 ? std::min(a.high, b.high - 1) : a.high);
      return b.low > 0 ? Range::between(1 - b.high, b.high - 1) : all;
    default: return all;
  }
}

}  // namespace

Range Range::of(Type type) {
  if (type == Type::Bool) return between(0, 1);
  if (sizeOf(type) == 8) return between(INT64_MIN, INT64_MAX);
  const std::int64_t count = std::int64_t{1} << (sizeOf(type) * 8);
  return isSigned(type) ? between(-count / 2, count / 2 - 1) : between(0, count - 1);
}

bool Range::clip(std::int64_t from, std::int64_t to) {
  if (within(from, to)) return true;
  from = std::max(from, low);
  to = std::min(to, high);
  if (from > to || Wide{from} + modulo(Wide{low} - from, stride) > to) return false;
  *this = congruent(from, to, low, stride);
  return true;
}

std::vector<std::int64_t> zeroAndPowersOfTwo(Type type) {
  std::vector<std::int64_t> values{0};
  for (unsigned bit = 0; bit < sizeOf(type) * 8; ++bit)
    values.push_back(ir::wrap(type, static_cast<std::int64_t>(std::uint64_t{1} << bit)));
  return values;
}

Range join(Range a, Range b) {
  return {std::min(a.low, b.low), std::max(a.high, b.high),
          std::gcd(std::gcd(a.stride, b.stride), strideOf(Wide{a.low} - b.low))};
}

ResultRange bound(Op op, Type type, Range a, Range b) {
  switch (op) {
    case Op::Convert: return fit(op, type, a.low, a.high, a.stride);
    case Op::Add:
      return fit(op, type, Wide{a.low} + b.low, Wide{a.high} + b.high, std::gcd(a.stride, b.stride));
    case Op::Sub:
      return fit(op, type, Wide{a.low} - b.high, Wide{a.high} - b.low, std::gcd(a.stride, b.stride));
    case Op::Mul: return multiply(op, type, a, b);
    case Op::Shl:
      if (!b.within(0, std::min(sizeOf(type) * 8 - 1, 62U))) return {Range::of(type), true};
      return multiply(op, type, a, Range::between(std::int64_t{1} << b.low, std::int64_t{1} << b.high));
    case Op::And: return {conjunction(type, a, b)};
    case Op::Or:
    case Op::Xor: return {disjunction(op, type, a, b)};
    case Op::Eq: return {equality(a, b)};
    default: return {ordered(op, type, a, b)};
  }
}

}  // namespace smemlint::symbolic
