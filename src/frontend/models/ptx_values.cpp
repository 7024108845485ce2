#include <fmt/format.h>
#include <llvm/ADT/StringSwitch.h>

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

}  // namespace

unsigned assemblyTraits(StringRef text) {
  unsigned traits = 0;
  for (const ptx::Instruction& instruction : ptx::parse(text)) {
    if ((instruction.name() == "bar" && !instruction.has("warp")) || instruction.name() == "barrier")
      traits |= CallGraph::kBarrier;
  }
  return traits;
}

void PtxLowering::lower(StringRef text) {
  if (ptx::hidesRegister(text))
    return lowering_.opaque(ir::OpaqueKind::Control, "a PTX register that hides another is not modelled",
                            range_);
  for (const Instruction& instruction : ptx::parse(text)) {
    StringRef guard = instruction.guard;
    const bool negated = guard.consume_front("!");
    const Value predicate = guard.empty() ? build_.boolean(true) : build_.convert(Type::Bool, term(guard));
    build_.when(negated ? build_.negate(predicate) : predicate, lowering_.site(range_),
                [&] { lower(instruction); });
  }
}

void PtxLowering::lower(const Instruction& instruction) {
  const StringRef name = instruction.name();
  if (llvm::is_contained({"fence", "membar", "prefetch", "nanosleep", "setmaxnreg", "griddepcontrol"}, name))
    return;
  if (name == "trap") {
    emit(Op::Abort, {});
  } else if (name == "exit") {
    emit(Op::Exit, {});
  } else if (name == "call" || name == "ret" || name == "brx") {
    lowering_.opaque(ir::OpaqueKind::Control, "a jump in inline PTX is not modelled", range_);
  } else if (name == "bra") {
    // Waiting blocks here, so the loop that polls an mbarrier has nothing left to do.
    if (!waited_) lowering_.opaque(ir::OpaqueKind::Control, "a branch in inline PTX is not modelled", range_);
  } else if (!memory(instruction) && !arithmetic(instruction) && !comparison(instruction) &&
             !warpExchange(instruction)) {
    uninterpreted(instruction);
  }
}

Type PtxLowering::typeOf(const Instruction& instruction) {
  Type type = Type::U32;
  for (const StringRef part : llvm::split(instruction.opcode, '.')) {
    type = StringSwitch<Type>(part)
               .Cases({"b8", "u8"}, Type::U8)
               .Case("s8", Type::I8)
               .Cases({"b16", "u16", "f16", "bf16"}, Type::U16)
               .Case("s16", Type::I16)
               .Cases({"b32", "u32"}, Type::U32)
               .Case("s32", Type::I32)
               .Cases({"b64", "u64"}, Type::U64)
               .Case("s64", Type::I64)
               .Case("f32", Type::F32)
               .Case("f64", Type::F64)
               .Case("pred", Type::Bool)
               .Default(type);
  }
  return type;
}

Value PtxLowering::specialRegister(StringRef name) {
  const auto [vector, component] = name.split('.');
  const int which =
      StringSwitch<int>(vector).Case("tid", 0).Case("ctaid", 1).Case("ntid", 2).Case("nctaid", 3).Default(-1);
  if (which >= 0 && component.size() == 1 && StringRef("xyz").contains(component))
    return build_.builtin(static_cast<ir::Builtin>(which), component[0] - 'x');
  if (name == "laneid") return build_.lane();
  // It numbers the warps of a multiprocessor, not those of a block.
  if (name == "warpid")
    return build_.guess(build_.binary(Op::Shr, build_.builtin(ir::Builtin::ThreadRank), build_.u32(5)));
  if (name == "dynamic_smem_size") return build_.builtin(ir::Builtin::DynamicBytes);
  if (!name.consume_front("lanemask_"))
    return build_.unknown(Type::U32, ir::UnknownKind::Lost, name, {}, lowering_.site(range_));
  const Value own = build_.binary(Op::Shl, build_.u32(1), build_.lane());
  if (name == "eq") return own;
  const Value below = build_.binary(
      Op::Sub, name == "lt" || name == "ge" ? own : build_.binary(Op::Add, own, own), build_.u32(1));
  return name.starts_with("l") ? below : build_.binary(Op::Xor, below, build_.u32(-1));
}

Value PtxLowering::term(StringRef text) {
  if (text.consume_front("!")) return build_.negate(term(text));
  if (const Value named = registers_.lookup(text)) return named;
  if (text.consume_front("%")) {
    std::size_t position = 0;
    if (!text.getAsInteger(10, position) && position < operands_.size()) return operands_[position];
    return specialRegister(text.ltrim('%'));
  }
  std::int64_t number = 0;
  const bool isFloat = text.consume_front_insensitive("0f") || text.consume_front_insensitive("0d");
  if (!text.rtrim('U').getAsInteger(isFloat ? 16 : 0, number)) return build_.constant(Type::I64, number);
  // It may be a register that an earlier statement has set.
  return build_.unknown(Type::U32, ir::UnknownKind::Lost, text, {}, lowering_.site(range_));
}

Value PtxLowering::input(const Instruction& instruction, std::size_t position, Type type) {
  if (position >= instruction.operands.size()) return build_.constant(type, 0);
  const Value value = term(instruction.operands[position].terms.front());
  return type == Type::Bool ? build_.convert(type, value) : build_.bitcast(type, value);
}

void PtxLowering::assign(StringRef target, Value value) {
  std::size_t position = 0;
  const bool placeholder = target.starts_with("%") && !target.drop_front().getAsInteger(10, position);
  if (placeholder && position >= outputs_) return;
  if (!placeholder && !registers_.contains(target))
    registers_[target] = build_.program().newRegister(Type::U64);
  const Value destination = placeholder ? operands_[position] : registers_[target];
  build_.assign(destination, build_.bitcast(build_.typeOf(destination), value));
}

void PtxLowering::output(const Instruction& instruction, Value value) {
  if (!instruction.operands.empty()) assign(instruction.operands.front().terms.front(), value);
}

void PtxLowering::unknownOutputs(const Instruction& instruction, ir::UnknownKind kind,
                                 llvm::ArrayRef<Value> inputs) {
  if (instruction.operands.empty() || instruction.operands.front().isAddress) return;
  for (const auto [index, target] : llvm::enumerate(instruction.operands.front().terms)) {
    std::size_t position = 0;
    const bool placeholder =
        !target.drop_front().getAsInteger(10, position) && position < outputs_ && target[0] == '%';
    const Type type = instruction.name() == "setp" ? Type::Bool
                      : placeholder                ? build_.typeOf(operands_[position])
                                                   : Type::U32;
    assign(target, build_.unknown(type, kind, fmt::format("{}#{}", instruction.opcode.str(), index), inputs,
                                  lowering_.site(range_)));
  }
}

bool PtxLowering::arithmetic(const Instruction& instruction) {
  const StringRef name = instruction.name();
  const auto isPlain = [](const ptx::Operand& operand) {
    return operand.terms.size() == 1 && !operand.isAddress;
  };
  if (!llvm::all_of(instruction.operands, isPlain) ||
      !hasOnly(instruction,
               {"lo", "hi", "rn", "ftz", "approx", "full", "to", "shared", "global", "local", "const"}))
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
    const Value result = build_.binary(*op, in(1), in(2));
    output(instruction, name == "mad" || name == "fma" ? build_.binary(Op::Add, result, in(3)) : result);
  } else if (name == "selp") {
    output(instruction, build_.select(input(instruction, 3, Type::Bool), in(1), in(2)));
  } else if (name == "cvta" && instruction.has("shared")) {
    output(instruction,
           instruction.has("to") ? input(instruction, 1, Type::U32) : build_.fromSharedWindow(in(1)));
  } else if (name == "isspacep") {
    using enum ir::StateSpace;
    const ir::StateSpace space = instruction.has("shared")   ? Shared
                                 : instruction.has("global") ? Global
                                                             : Local;
    output(instruction, build_.isIn(space, input(instruction, 1, Type::Ptr)));
  } else if (name == "mov" || name == "cvta") {
    output(instruction, in(1));
  } else if (name == "cvt" && !instruction.opcode.contains(".f")) {
    output(instruction, build_.convert(typeOf({.opcode = instruction.opcode.rsplit('.').first}), in(1)));
  } else {
    return false;
  }
  return true;
}

bool PtxLowering::comparison(const Instruction& instruction) {
  // PTX's `ne` is false for a NaN, unlike that of C++.
  if (instruction.name() != "setp" || instruction.operands.size() != 3 ||
      !hasOnly(instruction, {"eq", "ne", "lt", "le", "gt", "ge"}) ||
      (instruction.has("ne") && isFloat(typeOf(instruction))))
    return false;
  const bool greater = instruction.has("gt") || instruction.has("ge");
  const Op op = instruction.has("eq")                            ? Op::Eq
                : instruction.has("ne")                          ? Op::Ne
                : instruction.has("lt") || instruction.has("gt") ? Op::Lt
                                                                 : Op::Le;
  if (op == Op::Le && !instruction.has("le") && !instruction.has("ge")) return false;
  const Value left = input(instruction, greater ? 2 : 1, typeOf(instruction));
  const Value holds = build_.binary(op, left, input(instruction, greater ? 1 : 2, typeOf(instruction)));
  output(instruction, holds);
  if (const auto& targets = instruction.operands.front().terms; targets.size() == 2)
    assign(targets.back(), build_.negate(holds));
  return true;
}

bool PtxLowering::warpExchange(const Instruction& instruction) {
  const StringRef name = instruction.name();
  const auto word = [&](std::size_t position) { return input(instruction, position, Type::U32); };
  if (name == "activemask") {
    output(instruction, build_.warpVote(ir::Vote::None, build_.u32(-1), build_.boolean(true)));
  } else if (name == "vote" && !instruction.has("uni")) {
    const ir::Vote kind = instruction.has("all")   ? ir::Vote::All
                          : instruction.has("any") ? ir::Vote::Any
                                                   : ir::Vote::None;
    output(instruction, build_.warpVote(kind, instruction.has("sync") ? word(2) : build_.u32(-1),
                                        input(instruction, 1, Type::Bool)));
  } else if (name == "elect" && !instruction.operands.empty()) {
    caveat(ir::LedgerKind::Premise, "elect.sync is taken to choose lane 0");
    assign(instruction.operands.front().terms.back(), build_.negate(build_.lane()));
  } else if (name == "shfl" && !instruction.operands.empty()) {
    using enum ir::ShuffleKind;
    const ir::ShuffleKind kind = instruction.has("up")     ? Up
                                 : instruction.has("down") ? Down
                                 : instruction.has("bfly") ? Xor
                                                           : Index;
    // Bits 8 to 12 of the third operand hold 32 minus the width.
    const Value width =
        build_.binary(Op::Sub, build_.u32(32), build_.binary(Op::Shr, word(3), build_.u32(8)));
    const auto shuffled = [&](Value value) {
      return build_.compute(
          {.op = Op::Shuffle, .type = Type::U32, .mode = ir::mode(kind), .args = {value, word(2), width}});
    };
    // The predicate says whether the source lane is in range. A lane for which it is not keeps its own value.
    if (const auto& targets = instruction.operands.front().terms; targets.size() == 2) {
      const Value moved = build_.binary(Op::Ne, shuffled(build_.lane()), build_.lane());
      assign(targets.back(),
             kind == Index ? build_.boolean(true) : build_.binary(Op::Or, moved, build_.negate(word(2))));
    }
    output(instruction, shuffled(word(1)));
  } else {
    return false;
  }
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
  // These reach shared memory through descriptors, or in other blocks.
  if (name == "wgmma" || name == "tcgen05" || name == "mapa")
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
