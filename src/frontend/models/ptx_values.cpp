#include <fmt/format.h>
#include <llvm/ADT/StringSwitch.h>

#include "bits.h"
#include "cluster.h"
#include "models.h"
#include "ptx.h"

namespace smemlint::frontend {

using ir::Op;
using ir::Type;
using ir::Value;
using llvm::StringRef;
using llvm::StringSwitch;

namespace {

/// Whether each modifier is a type, or one of those given. Any other may change the result.
bool hasOnly(const ptx::Instruction& instruction, std::initializer_list<StringRef> modifiers) {
  constexpr std::array<StringRef, 15> kTypes{"b8",  "u8",  "s8",  "b16", "u16", "s16", "b32", "u32",
                                             "s32", "b64", "u64", "s64", "f32", "f64", "pred"};
  return llvm::all_of(llvm::drop_begin(llvm::split(instruction.opcode, '.')), [&](StringRef part) {
    return llvm::is_contained(kTypes, part) || llvm::is_contained(modifiers, part.split("::").first);
  });
}

bool isPlain(const ptx::Operand& operand) { return operand.terms.size() == 1 && !operand.isAddress; }

}  // namespace

unsigned assemblyTraits(StringRef text) {
  unsigned traits = 0;
  for (const ptx::Instruction& instruction : ptx::parse(text)) {
    if ((instruction.name() == "bar" && !instruction.has("warp")) || instruction.name() == "barrier")
      traits |= CallGraph::kBarrier;
  }
  return traits;
}

void PtxLowering::lower(const Instruction& instruction) {
  const StringRef name = instruction.name();
  if (name == "fence" || name == "membar") return fence(instruction);
  if (llvm::is_contained({"prefetch", "nanosleep", "setmaxnreg", "griddepcontrol"}, name)) return;
  if (name == "trap") {
    emit(Op::Abort, {});
  } else if (name == "exit") {
    emit(Op::Exit, {});
  } else if (name == "call" || name == "ret" || name == "brx") {
    lowering_.opaque(ir::OpaqueKind::Control, "a jump in inline PTX is not modelled", range_);
  } else if (!memory(instruction) && !arithmetic(instruction) && !bitOperation(instruction) &&
             !packing(instruction) && !comparison(instruction) && !warpExchange(instruction)) {
    uninterpreted(instruction);
  }
}

bool PtxLowering::arithmetic(const Instruction& instruction) {
  const StringRef name = instruction.name();
  if (!llvm::all_of(instruction.operands, isPlain) ||
      !hasOnly(instruction, {"lo", "hi", "wide", "rn", "rmi", "rpi", "rni", "rzi", "ftz", "approx", "full",
                             "to", "shared", "global", "local", "const"}))
    return false;
  const Type type = typeOf(instruction);
  const auto in = [&](std::size_t position) { return input(instruction, position, type); };
  const auto op = StringSwitch<std::optional<Op>>(name)
                      .Case("add", Op::Add)
                      .Case("sub", Op::Sub)
                      .Cases({"mul", "mad", "fma"}, instruction.has("hi") ? Op::MulHigh : Op::Mul)
                      .Case("div", Op::Div)
                      .Case("rem", Op::Rem)
                      .Case("and", Op::And)
                      .Case("or", Op::Or)
                      .Case("xor", Op::Xor)
                      .Case("shl", Op::Shl)
                      .Case("shr", Op::Shr)
                      .Case("min", Op::Min)
                      .Case("max", Op::Max)
                      .Default(std::nullopt);
  if (op) {
    const Type wide = !instruction.has("wide") ? type : sizeOf(type) < 4 ? Type::U32 : Type::U64;
    const Value result = build_.binary(*op, build_.convert(wide, in(1)), in(2));
    output(instruction, name == "mad" || name == "fma"
                            ? build_.binary(Op::Add, result, input(instruction, 3, wide))
                            : result);
  } else if (name == "selp") {
    output(instruction, build_.select(input(instruction, 3, Type::Bool), in(1), in(2)));
  } else if (name == "cvta" && instruction.has("shared")) {
    output(instruction,
           instruction.has("to") ? input(instruction, 1, Type::U32) : build_.fromSharedWindow(in(1)));
  } else if (name == "mapa") {
    output(instruction, cluster::peer(build_, in(1), input(instruction, 2, Type::U32)));
  } else if (name == "getctarank") {
    output(instruction, cluster::owner(build_, in(1)));
  } else if (name == "isspacep") {
    using enum ir::StateSpace;
    const ir::StateSpace space = instruction.has("shared")   ? Shared
                                 : instruction.has("global") ? Global
                                                             : Local;
    output(instruction, build_.isIn(space, input(instruction, 1, Type::Ptr)));
  } else if (name == "mov" || name == "cvta") {
    output(instruction, in(1));
  } else if (name == "cvt") {
    using enum ir::MathFunction;
    Value source = in(1);
    for (const auto& [modifier, rounding] :
         {std::pair{"rmi", Floor}, {"rpi", Ceil}, {"rni", RoundToEven}, {"rzi", Truncate}}) {
      if (instruction.has(modifier)) source = math(rounding, source);
    }
    output(instruction, build_.convert(typeOf({.opcode = instruction.opcode.rsplit('.').first}), source));
  } else {
    return false;
  }
  return true;
}

Value PtxLowering::math(ir::MathFunction function, Value operand) {
  return build_.compute(
      {.op = Op::Math, .type = build_.typeOf(operand), .mode = ir::mode(function), .args = {operand}});
}

bool PtxLowering::bitOperation(const Instruction& instruction) {
  using enum ir::MathFunction;
  const StringRef name = instruction.name();
  if (!llvm::all_of(instruction.operands, isPlain) ||
      !hasOnly(instruction, {"l", "r", "wrap", "clamp", "add"}))
    return false;
  const Type type = typeOf(instruction);
  const auto in = [&](std::size_t position) { return input(instruction, position, type); };
  const auto word = [&](std::size_t position) { return input(instruction, position, Type::U32); };
  const auto distance = [&](std::size_t position) {
    return instruction.has("wrap") ? build_.binary(Op::And, word(position), build_.u32(31))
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
    const Value right =
        instruction.has("r") ? distance(3) : build_.binary(Op::Sub, build_.u32(32), distance(3));
    output(instruction,
           build_.convert(Type::U32, build_.binary(Op::Shr, bits::join(build_, in(1), in(2)), right)));
  } else if ((name == "vshl" || name == "vshr") && instruction.has("add") &&
             !instruction.opcode.contains(".s32")) {
    output(
        instruction,
        build_.binary(Op::Add, build_.binary(name == "vshl" ? Op::Shl : Op::Shr, in(1), distance(2)), in(3)));
  } else {
    return false;
  }
  return true;
}

/// A `mov` between one register and its two halves.
bool PtxLowering::packing(const Instruction& instruction) {
  if (instruction.name() != "mov" || instruction.operands.size() != 2) return false;
  const std::vector<std::string> targets = partsOf(instruction, 0);
  const std::vector<std::string> sources = partsOf(instruction, 1);
  if (instruction.has("b128") && targets.size() == 2 && sources.size() == 2) {
    for (const auto [target, source] : llvm::zip(targets, sources)) assign(target, term(source));
  } else if (instruction.has("b64") && targets.size() == 1 && sources.size() == 2) {
    assign(targets[0], bits::join(build_, term(sources[0]), term(sources[1])));
  } else if (instruction.has("b64") && targets.size() == 2 && sources.size() == 1) {
    const Value whole = input(instruction, 1, Type::U64);
    assign(targets[0], build_.convert(Type::U32, whole));
    assign(targets[1], build_.binary(Op::Shr, whole, build_.u32(32)));
  } else {
    return false;
  }
  return true;
}

bool PtxLowering::comparison(const Instruction& instruction) {
  const auto hasAny = [&](std::initializer_list<StringRef> modifiers) {
    return llvm::any_of(modifiers, [&](StringRef modifier) { return instruction.has(modifier); });
  };
  // PTX's `ne` is false for a NaN, unlike that of C++.
  if (instruction.name() != "setp" || instruction.operands.size() < 3 ||
      !hasOnly(instruction,
               {"eq", "ne", "lt", "le", "gt", "ge", "lo", "ls", "hi", "hs", "and", "or", "xor"}) ||
      (instruction.has("ne") && isFloat(typeOf(instruction))))
    return false;
  const bool greater = hasAny({"gt", "ge", "hi", "hs"});
  const Op op = instruction.has("eq")              ? Op::Eq
                : instruction.has("ne")            ? Op::Ne
                : hasAny({"lt", "gt", "lo", "hi"}) ? Op::Lt
                                                   : Op::Le;
  const Value left = input(instruction, greater ? 2 : 1, typeOf(instruction));
  const Value holds = build_.binary(op, left, input(instruction, greater ? 1 : 2, typeOf(instruction)));
  const Op joiner = instruction.has("and") ? Op::And : instruction.has("xor") ? Op::Xor : Op::Or;
  const Value third =
      hasAny({"and", "or", "xor"}) ? input(instruction, 3, Type::Bool) : build_.boolean(false);
  const Value otherwise = build_.binary(joiner, build_.negate(holds), third);
  output(instruction, build_.binary(joiner, holds, third));
  if (const auto& targets = instruction.operands.front().terms; targets.size() == 2)
    assign(targets.back(), otherwise);
  return true;
}

void PtxLowering::uninterpreted(const Instruction& instruction) {
  const StringRef name = instruction.name();
  llvm::SmallVector<Value> inputs;
  llvm::SmallVector<Value> addresses;
  for (const auto [position, operand] : llvm::enumerate(instruction.operands)) {
    if (operand.isAddress) addresses.push_back(address(instruction, position, instruction.has("shared")));
    if (position == 0 && !operand.isAddress) continue;
    for (const StringRef text : operand.terms) inputs.push_back(term(text));
  }
  const std::string reason = fmt::format("the PTX instruction {} is not modelled", instruction.opcode.str());
  // These reach shared memory through descriptors.
  if (name == "wgmma" || name == "tcgen05")
    lowering_.opaque(ir::OpaqueKind::Anything, reason, range_);
  else if (!addresses.empty())
    lowering_.opaque(ir::OpaqueKind::Pointers, reason, range_, addresses);

  // What other lanes contribute makes the result each lane's own.
  const bool crossLane = instruction.has("sync");
  const bool takesCarry = llvm::is_contained({"addc", "subc", "madc"}, name);
  if (crossLane) inputs.push_back(build_.builtin(ir::Builtin::ThreadRank));
  const bool symmetric = llvm::is_contained({"add", "mul", "min", "max"}, name);
  unknownOutputs(instruction,
                 name == "mma" || !addresses.empty() ? ir::UnknownKind::Data
                 : crossLane || takesCarry           ? ir::UnknownKind::Lost
                 : symmetric                         ? ir::UnknownKind::Function
                                                     : ir::UnknownKind::Ordered,
                 inputs);
}

}  // namespace smemlint::frontend
