#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include "smemlint/symbolic/terms.h"

/// What a condition says about the ranges of terms.
namespace smemlint::symbolic {
namespace {

using ir::Op;

/// An interval for the left operand of a node whose right operand is `number`, given the node's range.
TermInterval leftOperandOf(const Node& node, Range left, std::int64_t number) {
  constexpr std::int64_t kLargest = std::int64_t{1} << 40;
  constexpr std::int64_t kLargestFactor = 1 << 20;
  const Term term = node.args[0];
  const std::int64_t low = std::clamp(node.range.low, -kLargest, kLargest);
  const std::int64_t high = std::clamp(node.range.high, -kLargest, kLargest);
  if (node.wraps || number < -kLargestFactor || number > kLargestFactor) return {term};
  const auto between = [&](std::int64_t from, std::int64_t to) {
    return TermInterval{term, low == node.range.low ? from : INT64_MIN,
                        high == node.range.high ? to : INT64_MAX};
  };
  const auto quotientBy = [&](std::int64_t divisor) {
    if (!isSigned(node.type) && left.low < 0) return TermInterval{term};
    return between(low * divisor - (low > 0 ? 0 : divisor - 1), high * divisor + divisor - 1);
  };
  switch (node.op) {
    case Op::Add: return between(low - number, high - number);
    case Op::Sub: return between(low + number, high + number);
    case Op::Mul:
      return number > 0 ? between(llvm::divideCeilSigned(low, number), llvm::divideFloorSigned(high, number))
                        : TermInterval{term};
    case Op::Div: return number > 0 ? quotientBy(number) : TermInterval{term};
    case Op::Shr: return number >= 0 && number <= 20 ? quotientBy(1 << number) : TermInterval{term};
    case Op::Min:
      return isSigned(node.type) || left.low >= 0 ? between(low, high < number ? high : INT64_MAX)
                                                  : TermInterval{term};
    default: return {term};
  }
}

}  // namespace

const std::vector<Literal>& Terms::literalsOf(Term condition) {
  if (condition <= kTrue) return literals_[kTrue];
  if (const auto known = literals_.find(condition); known != literals_.end()) return known->second;
  const auto [test, then, otherwise] = nodes_[condition].args;
  std::vector<Literal> literals;
  if (then == kFalse || otherwise == kFalse) {
    literals = literalsOf(then == kFalse ? otherwise : then);
    literals.push_back({test, otherwise == kFalse});
  } else {
    std::ranges::set_intersection(literalsOf(then), literalsOf(otherwise), std::back_inserter(literals));
  }
  budget_.spend(literals.size());
  return literals_[condition] = std::move(literals);
}

llvm::SmallVector<TermInterval, 2> Terms::consequences(Literal literal, Range left, Range right) const {
  const Node& test = nodes_[literal.test];
  const Term a = test.args[0];
  const Term b = test.args[1];
  if (!isInteger(test)) return {};
  if (test.op == Op::Eq && literal.holds) return {{a, right.low, right.high}, {b, left.low, left.high}};
  if (test.op == Op::Eq) {
    if (!right.isPoint() || left.isPoint()) return {};
    return {{a, left.low + (left.low == right.low ? 1 : 0), left.high - (left.high == right.low ? 1 : 0)}};
  }
  // Write the literal as `less + gap <= more`.
  const auto [less, more] = literal.holds ? std::pair(a, b) : std::pair(b, a);
  if (!literal.holds) std::swap(left, right);
  const std::int64_t gap = literal.holds ? 1 : 0;
  if (right.high == INT64_MIN || left.low == INT64_MAX) return {};
  if (isSigned(test.type))
    return {{.term = less, .high = right.high - gap}, {.term = more, .low = left.low + gap}};
  // Ranges read 64-bit unsigned numbers as signed, so a negative one is huge.
  if (right.low < 0) return {};
  return {{less, 0, right.high - gap}, {.term = more, .low = std::max<std::int64_t>(left.low, 0) + gap}};
}

bool Terms::assume(Term condition, Term before) {
  if (condition == kFalse) return false;
  return llvm::all_of(literalsOf(condition), [&](Literal literal) {
    const Node& test = nodes_[literal.test];
    if (!isUniform(literal.test) || test.newestSymbol >= before) return true;
    return llvm::all_of(consequences(literal, nodes_[test.args[0]].range, nodes_[test.args[1]].range),
                        [&](TermInterval interval) { return narrow(interval); });
  });
}

/// Clips a term's range, and then those of its operands. Returns false if one would be empty.
bool Terms::narrow(TermInterval interval) {
  Node& node = nodes_[interval.term];
  if (node.range.within(interval.low, interval.high)) return true;
  if (!node.range.clip(interval.low, interval.high)) return false;
  if (node.kind != Node::Kind::Apply || !isInteger(node)) return true;
  node.narrowed = true;
  const Node& left = nodes_[node.args[0]];
  if (node.op == Op::Convert) {
    const bool keepsValue =
        !node.wraps || (sizeOf(node.type) == sizeOf(left.type) && node.range.within(0, INT32_MAX));
    return !keepsValue || narrow({node.args[0], node.range.low, node.range.high});
  }
  const std::optional<std::int64_t> right = node.op == Op::Select ? std::nullopt : constantOf(node.args[1]);
  if (right) return narrow(leftOperandOf(node, left.range, *right));
  // A limit on a sum limits each part, by the least that the other one can be.
  return node.op != Op::Add || llvm::all_of(std::array{0, 1}, [&](unsigned side) {
           const TermInterval part = leftOperandOf(node, {}, nodes_[node.args.at(1 - side)].range.low);
           return narrow({.term = node.args.at(side), .high = part.high});
         });
}

}  // namespace smemlint::symbolic
