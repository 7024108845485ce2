/// The instructions that compute a value in one thread's registers.

#include <llvm/ADT/StringSwitch.h>

#include "lowering.h"
#include "smemlint/ptx/bits.h"
#include "smemlint/ptx/cluster.h"

namespace smemlint::ptx {

using llvm::StringSwitch;

bool PtxLowering::arithmetic() {
  const StringRef name = instr_->name();
  const std::optional<Type> type = takeType();
  if (!type) return false;
  instr_->allow({"rn", "ftz", "approx", "full"});
  const StringRef part = instr_->takeOneOf({"lo", "hi", "wide"});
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
  const Value left = build_.convert(wide, input(1, *type));
  const Value result = build_.binary(op, left, input(2, *type));
  output(name == "mad" || name == "fma" ? build_.binary(Op::Add, result, input(3, wide)) : result);
  return true;
}

bool PtxLowering::selection() {
  const std::optional<Type> type = takeType();
  if (!type) return false;
  const Value then = input(1, *type);
  const Value otherwise = input(2, *type);
  output(build_.select(input(3, Type::Bool), then, otherwise));
  return true;
}

bool PtxLowering::conversion() {
  using enum ir::MathFunction;
  const std::optional<Type> to = takeType();
  const std::optional<Type> from = takeType();
  if (!to || !from) return false;
  instr_->allow({"rn", "ftz"});
  const Value source = input(1, *from);
  const auto rounding = instr_->choose<ir::MathFunction>(
      {{"rmi", Floor}, {"rpi", Ceil}, {"rni", RoundToEven}, {"rzi", Truncate}});
  output(build_.convert(*to, rounding ? math(*rounding, source) : source));
  return true;
}

/// cvta, mapa and getctarank
bool PtxLowering::addressConversion() {
  const bool shared = takeSpace();
  const std::optional<Type> type = takeType();
  if (!type) return false;
  if (instr_->name() == "cvta" && instr_->take("to")) {
    output(input(1, shared ? Type::U32 : *type));
    return true;
  }
  const Value source = input(1, *type);
  if (instr_->name() == "mapa")
    output(cluster::peer(build_, source, input(2, Type::U32)));
  else if (instr_->name() == "getctarank")
    output(cluster::owner(build_, source));
  else
    output(shared ? build_.fromSharedWindow(source) : source);
  return true;
}

bool PtxLowering::spaceTest() {
  using enum ir::StateSpace;
  const Value pointer = input(1, Type::Ptr);
  if (!instr_->takeOneOf({"shared", "shared::cta"}).empty()) {
    output(cluster::isInOwnBlock(build_, pointer));
    return true;
  }
  const auto space =
      instr_->choose<ir::StateSpace>({{"shared::cluster", Shared}, {"global", Global}, {"local", Local}});
  if (space) output(build_.isIn(*space, pointer));
  return space.has_value();
}

Value PtxLowering::math(ir::MathFunction function, Value operand) {
  return build_.compute(
      {.op = Op::Math, .type = build_.typeOf(operand), .mode = ir::mode(function), .args = {operand}});
}

bool PtxLowering::bitOperation() {
  const std::optional<Type> type = takeType();
  const Value result = type ? bitResult(instr_->name(), *type) : ir::kNoValue;
  if (result != ir::kNoValue) output(result);
  return result != ir::kNoValue;
}

Value PtxLowering::bitResult(StringRef name, Type type) {
  using enum ir::MathFunction;
  const auto in = [&](std::size_t position) { return input(position, type); };
  const auto word = [&](std::size_t position) { return input(position, Type::U32); };
  const auto distance = [&](std::size_t position) {
    return instr_->takeOneOf({"wrap", "clamp"}) == "wrap" ? build_.binaryImm(Op::And, word(position), 31)
                                                          : build_.binaryImm(Op::Min, word(position), 32);
  };
  const auto function = StringSwitch<std::optional<ir::MathFunction>>(name)
                            .Case("abs", Abs)
                            .Case("popc", PopCount)
                            .Case("clz", LeadingZeros)
                            .Case("brev", Reverse)
                            .Default(std::nullopt);
  if (function) return math(*function, in(1));
  if (name == "not")
    return type == Type::Bool ? build_.negate(in(1)) : build_.binary(Op::Xor, in(1), -1, type);
  if (name == "neg" && !isFloat(type)) return build_.binary(Op::Sub, build_.constant(type, 0), in(1));
  if (name == "prmt") return bits::permute(build_, in(1), in(2), in(3), /*signs=*/true);
  if (name == "bfe") return bits::extract(build_, in(1), word(2), word(3));
  if (name == "bfi") return bits::insert(build_, in(1), in(2), word(3), word(4));
  if (const auto table = name == "lop3" ? build_.constantOf(word(4)) : std::nullopt)
    return bits::lookUp(build_, {in(1), in(2), in(3)}, *table);
  if (name == "shf") {
    const Value right = instr_->takeOneOf({"l", "r"}) == "r"
                            ? distance(3)
                            : build_.binary(Op::Sub, build_.u32(32), distance(3));
    return build_.convert(Type::U32, build_.binary(Op::Shr, bits::join(build_, in(1), in(2)), right));
  }
  if ((name != "vshl" && name != "vshr") || type != Type::U32 || !instr_->take("add")) return ir::kNoValue;
  instr_->allow({"u32"});
  return build_.binary(Op::Add, build_.binary(name == "vshl" ? Op::Shl : Op::Shr, in(1), distance(2)), in(3));
}

/// mov, including the forms that pack and unpack a register's two halves.
bool PtxLowering::move() {
  const std::vector<std::string> targets = partsOf(0);
  const std::vector<std::string> sources = partsOf(1);
  const auto moves = [&](std::size_t to, std::size_t from) {
    return targets.size() == to && sources.size() == from;
  };
  if (moves(1, 1)) {
    const std::optional<Type> type = takeType();
    if (!type) return false;
    output(input(1, *type));
  } else if (moves(2, 2) && instr_->take("b128")) {
    for (const auto [target, source] : llvm::zip(targets, sources)) assign(target, term(source));
  } else if (const auto whole = moves(1, 2) || moves(2, 1)
                                    ? instr_->choose<Type>({{"b32", Type::U32}, {"b64", Type::U64}})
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
      const Value both = input(1, *whole);
      assign(targets[0], build_.convert(half, both));
      assign(targets[1], build_.binary(Op::Shr, both, width));
    }
  } else {
    return false;
  }
  return true;
}

bool PtxLowering::comparison() {
  const std::optional<Type> type = takeType();
  const auto greater = instr_->choose<Op>({{"gt", Op::Lt}, {"hi", Op::Lt}, {"ge", Op::Le}, {"hs", Op::Le}});
  const auto op = greater ? greater
                          : instr_->choose<Op>({{"eq", Op::Eq},
                                                {"ne", Op::Ne},
                                                {"lt", Op::Lt},
                                                {"lo", Op::Lt},
                                                {"le", Op::Le},
                                                {"ls", Op::Le}});
  // PTX's `ne` is false for a NaN, unlike that of C++.
  if (!type || !op || (op == Op::Ne && isFloat(*type))) return false;
  const Value left = input(greater ? 2 : 1, *type);
  const Value holds = build_.binary(*op, left, input(greater ? 1 : 2, *type));
  const auto joiner = instr_->choose<Op>({{"and", Op::And}, {"or", Op::Or}, {"xor", Op::Xor}});
  const Value third = joiner ? input(3, Type::Bool) : build_.boolean(false);
  const Value otherwise = build_.binary(joiner.value_or(Op::Or), build_.negate(holds), third);
  output(build_.binary(joiner.value_or(Op::Or), holds, third), otherwise);
  return true;
}

}  // namespace smemlint::ptx
