#pragma once

#include "smemlint/ir/evaluate.h"

namespace smemlint::ir {

/// Calls `body` with `op` and `type` as template arguments. Returns false unless both are among the integer
/// operations and types common in index arithmetic.
template <typename Body>
bool specialize(Op op, Type type, Type from, Body body) {
  if (op == Op::Copy) return body.template operator()<Op::Copy, Type::I64>(), true;
  const auto withType = [&]<Op kOp>() {
    switch (type) {
      case Type::Bool: body.template operator()<kOp, Type::Bool>(); return true;
      case Type::I32: body.template operator()<kOp, Type::I32>(); return true;
      case Type::U32: body.template operator()<kOp, Type::U32>(); return true;
      case Type::I64: body.template operator()<kOp, Type::I64>(); return true;
      case Type::Ptr:
      case Type::U64: body.template operator()<kOp, Type::U64>(); return true;
      default: return false;
    }
  };
  const auto among = [&]<Op... kOps>() {
    return ((op == kOps && withType.template operator()<kOps>()) || ...);
  };
  using enum Op;
  return !isFloat(from) &&
         among.template
         operator()<Convert, Add, Sub, Mul, Div, Rem, And, Or, Xor, Shl, Shr, Min, Eq, Ne, Lt, Le>();
}

/// Evaluates an operation that `specialize` supports.
template <Op kOp, Type kType>
std::int64_t evaluateFixed(std::int64_t a, std::int64_t b) {
  if (kOp == Op::Convert) return kType == Type::Bool ? static_cast<std::int64_t>(a != 0) : wrap(kType, a);
  return evaluateInteger(kOp, kType, a, b);
}

/// An integer instruction, decoded once for fast repeated evaluation.
struct DecodedInstr {
  static DecodedInstr of(const Instr& instr, Type from);

  std::int64_t (*evaluate)(std::int64_t, std::int64_t) = nullptr;  ///< Null for an uncommon op or type.
  Value left = kNoValue;
  Value right = kNoValue;
  Value result = kNoValue;
  bool compares = false;
};

}  // namespace smemlint::ir
