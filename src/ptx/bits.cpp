#include "smemlint/ptx/bits.h"

namespace smemlint::ptx::bits {
namespace {

using ir::Op;
using ir::Type;
using ir::Value;

Value lowByte(ir::Builder& build, Value value) {
  return build.binaryImm(Op::And, build.convert(Type::U32, value), 0xff);
}

/// A mask of `count` low bits; all ones if `count` exceeds the width, since the shift then gives 0.
Value ones(ir::Builder& build, Type type, Value count) {
  return build.binary(Op::Sub, build.binary(Op::Shl, build.constant(type, 1), count), 1, type);
}

}  // namespace

Value join(ir::Builder& build, Value low, Value high) {
  const auto widen = [&](Value word) { return build.convert(Type::U64, build.bitcast(Type::U32, word)); };
  const Value upper = build.binaryImm(Op::Shl, widen(high), 32);
  return build.binary(Op::Or, widen(low), upper);
}

Value permute(ir::Builder& build, Value low, Value high, Value selector, bool signs) {
  const Value bytes = join(build, low, high);
  Value result = build.u32(0);
  for (std::int64_t place = 0; place < 4; ++place) {
    const Value nibble = build.binaryImm(Op::Shr, selector, 4 * place);
    const Value shift = build.binaryImm(Op::Mul, build.binaryImm(Op::And, nibble, 7), 8);
    Value byte = lowByte(build, build.binary(Op::Shr, bytes, shift));
    if (signs) {
      const Value sign = build.binaryImm(Op::Mul, build.binaryImm(Op::Shr, byte, 7), 0xff);
      byte = build.select(build.convert(Type::Bool, build.binaryImm(Op::And, nibble, 8)), sign, byte);
    }
    result = build.binary(Op::Or, result, build.binaryImm(Op::Shl, byte, 8 * place));
  }
  return result;
}

Value extract(ir::Builder& build, Value word, Value position, Value length) {
  const Type type = build.typeOf(word);
  length = lowByte(build, length);
  const Value shifted = build.binary(Op::Shr, word, lowByte(build, position));
  const Value field = build.binary(Op::And, shifted, ones(build, type, length));
  if (!isSigned(type)) return field;
  const Value sign = build.binary(Op::Shl, build.constant(type, 1), build.binaryImm(Op::Sub, length, 1));
  return build.binary(Op::Sub, build.binary(Op::Xor, field, sign), sign);
}

Value insert(ir::Builder& build, Value field, Value word, Value position, Value length) {
  const Type type = build.typeOf(word);
  position = lowByte(build, position);
  const Value mask = build.binary(Op::Shl, ones(build, type, lowByte(build, length)), position);
  const Value changes = build.binary(Op::Xor, word, build.binary(Op::Shl, field, position));
  return build.binary(Op::Xor, word, build.binary(Op::And, changes, mask));
}

Value lookUp(ir::Builder& build, std::array<Value, 3> operands, unsigned table) {
  Value result = build.u32(0);
  for (unsigned row = 0; row < 8; ++row) {
    if ((table >> row & 1) == 0) continue;
    Value matches = build.u32(-1);
    for (unsigned i = 0; i < 3; ++i) {
      const Value flip = build.u32((row >> (2 - i) & 1) != 0 ? 0 : -1);
      matches = build.binary(Op::And, build.binary(Op::Xor, operands.at(i), flip), matches);
    }
    result = build.binary(Op::Or, matches, result);
  }
  return result;
}

}  // namespace smemlint::ptx::bits
