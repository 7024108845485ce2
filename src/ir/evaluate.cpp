#include "smemlint/ir/evaluate.h"

#include <llvm/Support/MathExtras.h>

#include <cmath>

#include "smemlint/ir/formula.h"

namespace smemlint::ir {

std::int64_t fromDouble(Type type, double value) {
  if (type == Type::F32) return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  if (type == Type::F64) return std::bit_cast<std::int64_t>(value);
  if (type == Type::Bool) return value != 0 ? 1 : 0;
  if (std::isnan(value)) return 0;
  // Saturate, as the GPU does. The limit keeps the cast below well defined.
  const unsigned bits = sizeOf(type) * 8 - (isSigned(type) ? 1 : 0);
  const double limit = bits < 63 ? static_cast<double>(std::int64_t{1} << bits) : 9e18;
  return static_cast<std::int64_t>(std::clamp(value, isSigned(type) ? -limit : 0, limit - 1));
}

std::int64_t convert(Type to, Type from, std::int64_t bits) {
  if (isFloat(to) || isFloat(from)) return fromDouble(to, toDouble(from, bits));
  if (to == Type::Bool) return bits != 0 ? 1 : 0;
  return wrap(to, static_cast<std::uint64_t>(bits));
}

std::int64_t evaluateFloat(Op op, Type type, std::int64_t a, std::int64_t b) {
  const double x = toDouble(type, a);
  const double y = toDouble(type, b);
  switch (op) {
    case Op::Add: return fromDouble(type, x + y);
    case Op::Sub: return fromDouble(type, x - y);
    case Op::Mul: return fromDouble(type, x * y);
    case Op::Div: return fromDouble(type, x / y);
    case Op::Rem: return fromDouble(type, std::fmod(x, y));
    // Signed zeros must not make the order of the operands matter, or butterfly reductions would disagree.
    case Op::Min: return x == y ? a | b : fromDouble(type, std::fmin(x, y));
    case Op::Max: return x == y ? a & b : fromDouble(type, std::fmax(x, y));
    case Op::Eq: return x == y ? 1 : 0;
    case Op::Ne: return x != y ? 1 : 0;
    case Op::Lt: return x < y ? 1 : 0;
    case Op::Le: return x <= y ? 1 : 0;
    default: return a;
  }
}

std::int64_t evaluateMath(MathFunction function, Type type, std::int64_t a, std::int64_t b) {
  const unsigned width = sizeOf(type) * 8;
  const std::uint64_t bits = static_cast<std::uint64_t>(a) & llvm::maskTrailingOnes<std::uint64_t>(width);
  const double x = toDouble(type, a);
  switch (function) {
    case MathFunction::Abs:
      return isFloat(type) ? fromDouble(type, std::fabs(x)) : wrap(type, x < 0 ? 0 - bits : bits);
    case MathFunction::PopCount: return std::popcount(bits);
    case MathFunction::LeadingZeros: return std::countl_zero(bits) - (64 - static_cast<int>(width));
    case MathFunction::FirstSet: return bits == 0 ? 0 : std::countr_zero(bits) + 1;
    case MathFunction::Reverse: return wrap(type, llvm::reverseBits(bits) >> (64 - width));
    case MathFunction::Floor: return fromDouble(type, std::floor(x));
    case MathFunction::Ceil: return fromDouble(type, std::ceil(x));
    case MathFunction::Round: return fromDouble(type, std::round(x));
    case MathFunction::RoundToEven: return fromDouble(type, std::nearbyint(x));
    case MathFunction::Truncate: return fromDouble(type, std::trunc(x));
    case MathFunction::Sqrt: return fromDouble(type, std::sqrt(x));
    case MathFunction::Exp: return fromDouble(type, std::exp(x));
    case MathFunction::Exp2: return fromDouble(type, std::exp2(x));
    case MathFunction::Log: return fromDouble(type, std::log(x));
    case MathFunction::Log2: return fromDouble(type, std::log2(x));
    case MathFunction::Pow: return fromDouble(type, std::pow(x, toDouble(type, b)));
  }
  return a;
}

DecodedInstr DecodedInstr::of(const Instr& instr, Type from) {
  DecodedInstr formula;
  if (instr.result == kNoValue) return formula;
  specialize(instr.op, instr.type, from, [&]<Op kOp, Type kType>() {
    formula = {evaluateFixed<kOp, kType>, instr.args[0], instr.args.size() > 1 ? instr.args[1] : kNoValue,
               instr.result, isComparison(kOp)};
  });
  return formula;
}

}  // namespace smemlint::ir
