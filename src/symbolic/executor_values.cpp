#include "smemlint/ir/limits.h"
#include "smemlint/symbolic/executor.h"

namespace smemlint::symbolic {

using ir::Op;
using ir::Type;

Term SymbolicExecutor::read(ir::Value value) {
  const ir::ValueInfo& info = slice_.program.values[value];
  const std::uint32_t variable = slice_.variableOf[value];
  Term& term = variable == ProofSlice::kNoVariable ? registers_[value] : now_.state.variables[variable];
  if (term == kNoTerm)
    term = info.constant ? terms_.constant(info.type, info.bits) : terms_.symbol(info.type, kOnPrivate);
  // Return a constant if an assertion has since narrowed the term to one value.
  const Node& node = terms_[term];
  return node.kind != Node::Kind::Constant && node.range.isPoint()
             ? terms_.constant(node.type, node.range.low)
             : term;
}

void SymbolicExecutor::write(ir::Value value, Term term) {
  if (const Node& node = terms_[term]; node.depth > limits::kValueDepth)
    term = terms_.symbolLike(node, terms_.isUniform(term) ? kOnUniform : kOnPrivate);
  const std::uint32_t variable = slice_.variableOf[value];
  (variable == ProofSlice::kNoVariable ? registers_[value] : now_.state.variables[variable]) =
      terms_.apply(Op::Bitcast, slice_.program.typeOf(value), term);
}

Term SymbolicExecutor::compute(const ir::Instr& instr) {
  const auto operand = [&](unsigned i) { return i < instr.args.size() ? read(instr.args[i]) : kNoTerm; };
  switch (instr.op) {
    case Op::Copy:
    case Op::View: return operand(0);
    case Op::Builtin: return builtin(instr);
    case Op::Param:
      found_.inputs.push_back({slice_.pcOf(instr), parameters_[instr.index]});
      return parameters_[instr.index];
    case Op::Unknown: return unknown(instr);
    case Op::Load: return load(instr);
    case Op::IsRemote: return kFalse;
    default: break;
  }
  if (isExchange(instr.op)) return exchange(instr);
  if (!isArithmetic(instr.op)) return terms_.dataSymbol(slice_.program.typeOf(instr.result), kOnPrivate);
  const std::array operands{operand(0), operand(1), operand(2)};
  if (instr.op == Op::Div || instr.op == Op::Rem) assumeNonZero(operands[1]);
  if (instr.op != Op::Select) return terms_.apply(instr.op, instr.type, operands[0], operands[1], instr.mode);
  return terms_.select(terms_.convert(Type::Bool, operands[0]), operands[1], operands[2]);
}

/// Takes it that no argument of the kernel makes it divide by zero.
void SymbolicExecutor::assumeNonZero(Term divisor) {
  const Node node = terms_[divisor];
  if (slice_.isHost || summaries_ != 0 || isFloat(node.type) || node.dependence != kOnUniform ||
      node.newestSymbol >= launchMark_ || now_.state.guard != kTrue)
    return;
  const Term isNonZero = terms_.negate(terms_.equals(divisor, 0));
  if (isNonZero > kTrue && !llvm::is_contained(found_.assumptions, isNonZero))
    found_.assumptions.push_back(isNonZero);
}

Term SymbolicExecutor::builtin(const ir::Instr& instr) {
  const auto number = [&](std::uint64_t value) {
    return terms_.constant(Type::U32, static_cast<std::int64_t>(value));
  };
  const unsigned axis = instr.index;
  switch (instr.as<ir::Builtin>()) {
    case ir::Builtin::BlockIdx: return blockIndex_.at(axis);
    case ir::Builtin::GridDim: return gridSize_.at(axis);
    case ir::Builtin::BlockDim: return number(block_[axis]);
    case ir::Builtin::BlockSize: return number(block_.volume());
    case ir::Builtin::DynamicBytes: return dynamicBytes_;
    case ir::Builtin::ThreadRank: return kRank;
    case ir::Builtin::ThreadIdx: break;
  }
  const std::uint64_t stride = axis == 0 ? 1 : axis == 1 ? block_.x : block_.x * block_.y;
  const Term row = terms_.apply(Op::Div, Type::U32, kRank, number(stride));
  return stride * block_[axis] == block_.volume()
             ? row
             : terms_.apply(Op::Rem, Type::U32, row, number(block_[axis]));
}

Term SymbolicExecutor::unknown(const ir::Instr& instr) {
  const bool uniform = instr.as<ir::UnknownKind>() != ir::UnknownKind::Lost &&
                       llvm::all_of(instr.args, [&](ir::Value arg) { return terms_.isUniform(read(arg)); });
  return terms_.dataSymbol(instr.type, uniform ? kOnUniform : kOnPrivate);
}

/// Models a load as a function of the address and a memory-state symbol. Threads that load one address at the
/// same step agree, since a store in between would be a race.
Term SymbolicExecutor::load(const ir::Instr& instr) {
  const ir::Value address = instr.args[0];
  const ir::AccessTargets& targets = slice_.targetsOf(instr);
  const bool local = llvm::any_of(targets.variables, [&](std::uint32_t variable) {
    return slice_.program.variables[variable].kind == ir::Variable::Kind::Local;
  });
  const bool polls = targets.global && (slice_.program.sites[instr.site].isVolatile || targets.rewritten);
  if (local || polls || !terms_.isUniform(now_.state.variables[ProofSlice::kWarpSyncs]))
    return terms_.dataSymbol(instr.type, kOnPrivate);
  // Give each global load a fresh memory state, since global stores are not tracked.
  const bool onlyShared = targets.shared && !targets.global;
  if (onlyShared && sharedMemory_ == kNoTerm) sharedMemory_ = terms_.symbol(Type::I32, kOnUniform);
  const Term value = terms_.apply(Op::Load, instr.type, read(address),
                                  onlyShared ? sharedMemory_ : terms_.symbol(Type::I32, kOnUniform),
                                  targets.global ? kFromGlobal : 0);
  if (!onlyShared && terms_.isUniform(read(address)) && found_.uniformLoads.insert(slice_.pcOf(instr)).second)
    found_.inputs.push_back({slice_.pcOf(instr), value});
  return value;
}

/// True if the address is based on a parameter, and so is not shared, whatever points-to analysis says.
bool SymbolicExecutor::comesFromParameter(Term address) const {
  while (terms_[address].op == Op::Add && terms_[address].type == Type::Ptr)
    address = terms_[address].args[0];
  return terms_[address].type == Type::Ptr && llvm::is_contained(parameters_, address);
}

/// True if the thread recently stored to this address. The store's race check then covers the read.
bool SymbolicExecutor::rereadsOwnStore(const Access& read) {
  constexpr std::size_t kLookBack = 16;
  return llvm::any_of(llvm::ArrayRef<Access>(now_.open.accesses).take_back(kLookBack),
                      [&](const Access& earlier) {
                        return slice_.code[earlier.pc].op == Op::Store && earlier.address == read.address &&
                               earlier.bytes == read.bytes && earlier.warpSyncs == read.warpSyncs &&
                               terms_.without(read.guard, earlier.guard) == kFalse;
                      });
}

/// Reads 32-bit unsigned indices as signed, since the GPU computes shared addresses in 32 bits.
Term SymbolicExecutor::withSignedIndices(Term address) {
  const Node node = terms_[address];
  if (node.kind != Node::Kind::Apply || node.type != Type::Ptr) return address;
  const auto [first, second, third] = node.args;
  switch (node.op) {
    case Op::Convert:
      return terms_[first].type == Type::U32 && terms_[first].range.high > INT32_MAX
                 ? terms_.convert(Type::Ptr, terms_.convert(Type::I32, first))
                 : address;
    case Op::Add:
    case Op::Sub:
    case Op::Mul:
      return terms_.apply(node.op, Type::Ptr, withSignedIndices(first), withSignedIndices(second));
    default: return address;
  }
}

/// Declines the proof if an address is far from its arrays: that suggests lost address bits, not an overrun.
void SymbolicExecutor::requireNearObjects(const Access& access, llvm::ArrayRef<std::uint32_t> objects) {
  constexpr std::int64_t kFar = 1 << 20;
  const auto isNear = [&](Range addresses) {
    return llvm::any_of(objects, [&](std::uint32_t object) {
      const std::int64_t start = addressOf(ir::Space::Shared, object);
      return addresses.high > start - kFar && addresses.low < start + kFar;
    });
  };
  const PerThreadValues::PerThreadRanges addresses = lanes_.column(access.address);
  const ThreadMask& active = lanes_.mayHold(access.guard);
  for (unsigned rank = 0; rank < terms_.threads(); ++rank) {
    if (active[rank] && !isNear(addresses[rank]))
      throw ProofDeclined{"this address might lie far from its array", slice_.code[access.pc].site};
  }
}

void SymbolicExecutor::access(Pc pc) {
  const ir::Instr& instr = slice_.code[pc];
  if (probing_ || isContract(instr) || !slice_.targetsOf(instr).shared) return;
  using enum Access::Kind;
  Access access{.pc = pc,
                .kind = instr.op == Op::Atomic ? Atomic
                        : writes(instr)        ? Write
                                               : Read,
                .bytes = sizeOf(instr.type),
                .guard = now_.state.guard,
                .address = withSignedIndices(read(instr.args[0])),
                .warpSyncs = now_.state.variables[ProofSlice::kWarpSyncs]};
  if (comesFromParameter(access.address) || (instr.op == Op::Load && rereadsOwnStore(access))) return;
  if (instr.op == Op::Store && instr.args.size() > 1) access.value = read(instr.args[1]);
  if (instr.op == Op::Touch) {
    const Range bytes = terms_[read(instr.args[1])].range;
    if (!bytes.within(0, kDefaultSharedLimit))
      throw ProofDeclined{"the size of this access is not bounded", instr.site};
    access.bytes = bytes.high;
  }
  const ir::AccessTargets& targets = slice_.targetsOf(instr);
  if (targets.throughWindow && !targets.global) requireNearObjects(access, targets.objects);
  found_.inBounds.push_back(access);
  for (const std::uint32_t object : targets.objects) {
    access.object = object;
    now_.open.accesses.push_back(access);
  }
}

}  // namespace smemlint::symbolic
