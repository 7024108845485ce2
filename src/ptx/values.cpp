/// The instructions that compute a value in one thread's registers.

#include <llvm/ADT/StringSwitch.h>

#include "lowering.h"
#include "smemlint/ptx/bits.h"
#include "smemlint/ptx/cluster.h"

namespace smemlint::ptx {

using ir::Op;
using ir::Type;
using ir::Value;
using llvm::StringRef;
using llvm::StringSwitch;

bool PtxLowering::arithmetic(Instruction& instruction) {
  const StringRef name = instruction.name();
  const std::optional<Type> type = takeType(instruction);
  if (!type) return false;
  instruction.allow({"rn", "ftz", "approx", "full"});
  const StringRef part = instruction.takeOneOf({"lo", "hi", "wide"});
  const Op op = StringSwitch<Op>(name)
                    .Case("add", Op::Add)
                    .Case("sub", Op::Sub)
                    .Cases({"mul", "mad", "fma"}, part == "hi" ? Op::MulHigh : Op::Mul)
                    .Case("div", Op::Div)
                    .Case("rem", Op::Rem)
                    .Case("and", Op::And)
                    .Case("or", Op::Or)
                    .Case("xor", Op::Xor)
                    .Case("shl", Op::Shl)
                    .Case("shr", Op::Shr)
                    .Case("min", Op::Min)
                    .Case("max", Op::Max);
  const Type wide = part != "wide" ? *type : sizeOf(*type) < 4 ? Type::U32 : Type::U64;
  const Value left = build_.convert(wide, input(instruction, 1, *type));
  const Value result = build_.binary(op, left, input(instruction, 2, *type));
  output(instruction, name == "mad" || name == "fma"
                          ? build_.binary(Op::Add, result, input(instruction, 3, wide))
                          : result);
  return true;
}

bool PtxLowering::selection(Instruction& instruction) {
  const std::optional<Type> type = takeType(instruction);
  if (!type) return false;
  const Value then = input(instruction, 1, *type);
  const Value otherwise = input(instruction, 2, *type);
  output(instruction, build_.select(input(instruction, 3, Type::Bool), then, otherwise));
  return true;
}

bool PtxLowering::conversion(Instruction& instruction) {
  using enum ir::MathFunction;
  const std::optional<Type> to = takeType(instruction);
  const std::optional<Type> from = takeType(instruction);
  if (!to || !from) return false;
  instruction.allow({"rn", "ftz"});
  const Value source = input(instruction, 1, *from);
  const auto rounding = instruction.choose<ir::MathFunction>(
      {{"rmi", Floor}, {"rpi", Ceil}, {"rni", RoundToEven}, {"rzi", Truncate}});
  output(instruction, build_.convert(*to, rounding ? math(*rounding, source) : source));
  return true;
}

/// cvta, mapa and getctarank
bool PtxLowering::addressConversion(Instruction& instruction) {
  const bool shared = takeSpace(instruction);
  const std::optional<Type> type = takeType(instruction);
  if (!type) return false;
  if (instruction.name() == "cvta" && instruction.take("to")) {
    output(instruction, input(instruction, 1, shared ? Type::U32 : *type));
    return true;
  }
  const Value source = input(instruction, 1, *type);
  if (instruction.name() == "mapa")
    output(instruction, cluster::peer(build_, source, input(instruction, 2, Type::U32)));
  else if (instruction.name() == "getctarank")
    output(instruction, cluster::owner(build_, source));
  else
    output(instruction, shared ? build_.fromSharedWindow(source) : source);
  return true;
}

bool PtxLowering::spaceTest(Instruction& instruction) {
  using enum ir::StateSpace;
  const Value pointer = input(instruction, 1, Type::Ptr);
  if (!instruction.takeOneOf({"shared", "shared::cta"}).empty()) {
    output(instruction, cluster::isInOwnBlock(build_, pointer));
    return true;
  }
  const auto space =
      instruction.choose<ir::StateSpace>({{"shared::cluster", Shared}, {"global", Global}, {"local", Local}});
  if (space) output(instruction, build_.isIn(*space, pointer));
  return space.has_value();
}

Value PtxLowering::math(ir::MathFunction function, Value operand) {
  return build_.compute(
      {.op = Op::Math, .type = build_.typeOf(operand), .mode = ir::mode(function), .args = {operand}});
}

bool PtxLowering::bitOperation(Instruction& instruction) {
  using enum ir::MathFunction;
  const StringRef name = instruction.name();
  const std::optional<Type> named = takeType(instruction);
  if (!named) return false;
  const Type type = *named;
  const auto in = [&](std::size_t position) { return input(instruction, position, type); };
  const auto word = [&](std::size_t position) { return input(instruction, position, Type::U32); };
  const auto distance = [&](std::size_t position) {
    return instruction.takeOneOf({"wrap", "clamp"}) == "wrap"
               ? build_.binary(Op::And, word(position), build_.u32(31))
               : build_.binary(Op::Min, word(position), build_.u32(32));
  };
  const auto function = StringSwitch<std::optional<ir::MathFunction>>(name)
                            .Case("abs", Abs)
                            .Case("popc", PopCount)
                            .Case("clz", LeadingZeros)
                            .Case("brev", Reverse)
                            .Default(std::nullopt);
  if (function) {
    output(instruction, math(*function, in(1)));
  } else if (name == "not") {
    output(instruction, type == Type::Bool ? build_.negate(in(1)) : build_.binary(Op::Xor, in(1), -1, type));
  } else if (name == "neg" && !isFloat(type)) {
    output(instruction, build_.binary(Op::Sub, build_.constant(type, 0), in(1)));
  } else if (name == "prmt") {
    output(instruction, bits::permute(build_, in(1), in(2), in(3), /*signs=*/true));
  } else if (name == "bfe") {
    output(instruction, bits::extract(build_, in(1), word(2), word(3)));
  } else if (name == "bfi") {
    output(instruction, bits::insert(build_, in(1), in(2), word(3), word(4)));
  } else if (const auto table = name == "lop3" ? build_.constantOf(word(4)) : std::nullopt) {
    output(instruction, bits::lookUp(build_, {in(1), in(2), in(3)}, *table));
  } else if (name == "shf") {
    const Value right = instruction.takeOneOf({"l", "r"}) == "r"
                            ? distance(3)
                            : build_.binary(Op::Sub, build_.u32(32), distance(3));
    output(instruction,
           build_.convert(Type::U32, build_.binary(Op::Shr, bits::join(build_, in(1), in(2)), right)));
  } else if ((name == "vshl" || name == "vshr") && type == Type::U32 && instruction.take("add")) {
    instruction.allow({"u32"});
    output(
        instruction,
        build_.binary(Op::Add, build_.binary(name == "vshl" ? Op::Shl : Op::Shr, in(1), distance(2)), in(3)));
  } else {
    return false;
  }
  return true;
}

/// Also between one register and its two halves.
bool PtxLowering::move(Instruction& instruction) {
  const std::vector<std::string> targets = partsOf(instruction, 0);
  const std::vector<std::string> sources = partsOf(instruction, 1);
  const auto moves = [&](std::size_t to, std::size_t from) {
    return targets.size() == to && sources.size() == from;
  };
  if (moves(1, 1)) {
    const std::optional<Type> type = takeType(instruction);
    if (!type) return false;
    output(instruction, input(instruction, 1, *type));
  } else if (moves(2, 2) && instruction.take("b128")) {
    for (const auto [target, source] : llvm::zip(targets, sources)) assign(target, term(source));
  } else if (const auto whole = moves(1, 2) || moves(2, 1)
                                    ? instruction.choose<Type>({{"b32", Type::U32}, {"b64", Type::U64}})
                                    : std::nullopt) {
    const Type half = whole == Type::U64 ? Type::U32 : Type::U16;
    const Value width = build_.u32(8 * sizeOf(half));
    if (moves(1, 2)) {
      const auto part = [&](std::size_t index) {
        return build_.convert(*whole, build_.bitcast(half, term(sources[index])));
      };
      const Value low = part(0);
      assign(targets[0], build_.binary(Op::Or, low, build_.binary(Op::Shl, part(1), width)));
    } else {
      const Value both = input(instruction, 1, *whole);
      assign(targets[0], build_.convert(half, both));
      assign(targets[1], build_.binary(Op::Shr, both, width));
    }
  } else {
    return false;
  }
  return true;
}

bool PtxLowering::comparison(Instruction& instruction) {
  const std::optional<Type> type = takeType(instruction);
  const auto greater =
      instruction.choose<Op>({{"gt", Op::Lt}, {"hi", Op::Lt}, {"ge", Op::Le}, {"hs", Op::Le}});
  const auto op = greater ? greater
                          : instruction.choose<Op>({{"eq", Op::Eq},
                                                    {"ne", Op::Ne},
                                                    {"lt", Op::Lt},
                                                    {"lo", Op::Lt},
                                                    {"le", Op::Le},
                                                    {"ls", Op::Le}});
  // PTX's `ne` is false for a NaN, unlike that of C++.
  if (!type || !op || (op == Op::Ne && isFloat(*type))) return false;
  const Value left = input(instruction, greater ? 2 : 1, *type);
  const Value holds = build_.binary(*op, left, input(instruction, greater ? 1 : 2, *type));
  const auto joiner = instruction.choose<Op>({{"and", Op::And}, {"or", Op::Or}, {"xor", Op::Xor}});
  const Value third = joiner ? input(instruction, 3, Type::Bool) : build_.boolean(false);
  const Value otherwise = build_.binary(joiner.value_or(Op::Or), build_.negate(holds), third);
  output(instruction, build_.binary(joiner.value_or(Op::Or), holds, third), otherwise);
  return true;
}

}  // namespace smemlint::ptx
