#pragma once

#include <bit>

#include "smemlint/ir/instr.h"

/// Arithmetic semantics, shared by the constant folder and the interpreter. Every operation is defined:
/// division by zero gives zero, and shifts saturate as on the GPU.
namespace smemlint::ir {

/// Truncates raw bits to a type, then sign- or zero-extends them.
constexpr std::int64_t wrap(Type type, std::uint64_t bits) {
  switch (type) {
    case Type::I32: return static_cast<std::int32_t>(bits);
    case Type::U32:
    case Type::F32: return static_cast<std::uint32_t>(bits);
    case Type::Bool: return (bits & 0xff) != 0 ? 1 : 0;
    case Type::I8: return static_cast<std::int8_t>(bits);
    case Type::U8: return static_cast<std::uint8_t>(bits);
    case Type::I16: return static_cast<std::int16_t>(bits);
    case Type::U16: return static_cast<std::uint16_t>(bits);
    default: return static_cast<std::int64_t>(bits);
  }
}

constexpr double toDouble(Type type, std::int64_t bits) {
  if (type == Type::F32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  if (type == Type::F64) return std::bit_cast<double>(bits);
  return isSigned(type) ? static_cast<double>(bits) : static_cast<double>(static_cast<std::uint64_t>(bits));
}

std::int64_t fromDouble(Type type, double value);
std::int64_t convert(Type to, Type from, std::int64_t bits);
std::int64_t evaluateMath(MathFunction function, Type type, std::int64_t a, std::int64_t b);
std::int64_t evaluateFloat(Op op, Type type, std::int64_t a, std::int64_t b);

/// Always inlined, so that a caller with a constant `op` and `type` gets a single machine operation.
[[gnu::always_inline]] inline std::int64_t evaluateInteger(Op op, Type type, std::int64_t a, std::int64_t b) {
  const auto ua = static_cast<std::uint64_t>(a);
  const auto ub = static_cast<std::uint64_t>(b);
  const bool sign = isSigned(type);
  const unsigned width = sizeOf(type) * 8;
  switch (op) {
    case Op::Add: return wrap(type, ua + ub);
    case Op::Sub:
    case Op::Distance: return wrap(type, ua - ub);
    case Op::Mul: return wrap(type, ua * ub);
    case Op::MulHigh:
      return wrap(type, sign
                            ? static_cast<std::uint64_t>((static_cast<__int128>(a) * b) >> width)
                            : static_cast<std::uint64_t>((static_cast<unsigned __int128>(ua) * ub) >> width));
    case Op::Div:
      if (b == 0) return 0;
      return wrap(type, !sign ? ua / ub : b == -1 ? 0 - ua : static_cast<std::uint64_t>(a / b));
    case Op::Rem:
      if (b == 0) return 0;
      return wrap(type, !sign ? ua % ub : b == -1 ? 0 : static_cast<std::uint64_t>(a % b));
    case Op::And: return a & b;
    case Op::Or: return a | b;
    case Op::Xor: return a ^ b;
    case Op::Shl: return ub >= width ? 0 : wrap(type, ua << ub);
    case Op::Shr:
      if (sign) return a >> std::min<std::uint64_t>(ub, 63);
      return ub >= width ? 0 : static_cast<std::int64_t>(ua >> ub);
    case Op::Min: return (sign ? a < b : ua < ub) ? a : b;
    case Op::Max: return (sign ? a < b : ua < ub) ? b : a;
    case Op::Eq: return a == b ? 1 : 0;
    case Op::Ne: return a != b ? 1 : 0;
    case Op::Lt: return (sign ? a < b : ua < ub) ? 1 : 0;
    case Op::Le: return (sign ? a <= b : ua <= ub) ? 1 : 0;
    default: return a;
  }
}

inline std::int64_t evaluateBinary(Op op, Type type, std::int64_t a, std::int64_t b) {
  return isFloat(type) ? evaluateFloat(op, type, a, b) : evaluateInteger(op, type, a, b);
}

/// Evaluates an arithmetic instruction; `from` is the type of its first operand.
inline std::int64_t evaluate(const Instr& instr, Type from, std::int64_t a, std::int64_t b, std::int64_t c) {
  switch (instr.op) {
    case Op::Copy: return a;
    case Op::Convert: return convert(instr.type, from, a);
    case Op::Bitcast: return wrap(instr.type, static_cast<std::uint64_t>(a));
    case Op::Select: return a != 0 ? b : c;
    case Op::Math: return evaluateMath(instr.as<MathFunction>(), instr.type, a, b);
    default: return evaluateBinary(instr.op, instr.type, a, b);
  }
}

}  // namespace smemlint::ir
