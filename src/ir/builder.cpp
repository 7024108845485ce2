#include "smemlint/ir/builder.h"

#include "smemlint/ir/evaluate.h"

namespace smemlint::ir {
namespace {

Value foldConstantLoad(Program& program, const Instr& load) {
  const Address address = program.addressIn(load.args[0]);
  if (address.space != Space::Variable) return kNoValue;
  const Variable& variable = program.variables[address.object];
  const auto bits = variable.initialAt(address.offset, load.type);
  return bits && variable.kind == Variable::Kind::Constant ? program.constant(load.type, *bits) : kNoValue;
}

Value foldIdentity(Program& program, const Instr& instr) {
  if (instr.args.size() != 2 || isFloat(instr.type)) return kNoValue;
  const Value left = instr.args[0];
  const Value right = instr.args[1];
  const auto a = program.constantOf(left);
  const auto b = program.constantOf(right);
  const bool logical = instr.type == Type::Bool;
  switch (instr.op) {
    case Op::Or:
      if (logical && (a == 1 || b == 1)) return program.constant(Type::Bool, 1);
      [[fallthrough]];
    case Op::Add:
    case Op::Xor: return a == 0 ? right : b == 0 ? left : kNoValue;
    case Op::Sub:
    case Op::Shl:
    case Op::Shr: return b == 0 ? left : kNoValue;
    case Op::And:
      if (!logical) return a == 0 ? left : b == 0 ? right : kNoValue;
      [[fallthrough]];
    case Op::Mul: return a == 0 || b == 1 ? left : b == 0 || a == 1 ? right : kNoValue;
    case Op::Lt:
      return b == 0 && !isSigned(instr.type) && instr.type != Type::Ptr ? program.constant(Type::Bool, 0)
                                                                        : kNoValue;
    case Op::Div: return b == 1 ? left : kNoValue;
    case Op::Rem: return b == 1 ? program.constant(instr.type, 0) : kNoValue;
    default: return kNoValue;
  }
}

/// Whether folding a sum would move a shared address nearer to another object, and so change its target.
bool leavesObject(const Program& program, const Instr& instr, Value result) {
  if (instr.op != Op::Add && instr.op != Op::Sub) return false;
  const Address from = program.addressIn(instr.args[0]);
  const Address to = program.addressIn(result);
  return from.space == Space::Shared && (to.space != from.space || to.object != from.object);
}

}  // namespace

Value fold(Program& program, const Instr& instr) {
  if (instr.op == Op::Load) return foldConstantLoad(program, instr);
  if (instr.op == Op::View)
    return program.addressIn(instr.args[0]).space == Space::Variable ? instr.args[0] : kNoValue;
  if (instr.op == Op::IsRemote && program.values[instr.args[0]].constant)
    return program.constant(Type::Bool, 0);
  if (!isArithmetic(instr.op) || instr.op == Op::Copy) return kNoValue;

  const Value first = instr.args[0];
  const bool converts = instr.op == Op::Convert || instr.op == Op::Bitcast;
  if (converts && program.typeOf(first) == instr.type) return first;
  if (instr.op == Op::Select && program.values[first].constant)
    return instr.args[program.values[first].bits != 0 ? 1 : 2];
  if (!llvm::all_of(instr.args, [&](Value arg) { return program.values[arg].constant; }))
    return foldIdentity(program, instr);
  // Do not fold an address into an integer: only Ptr constants have points-to targets.
  if (converts && instr.type != Type::Bool && program.addressIn(first).space != Space::None) return kNoValue;

  const auto bits = [&](unsigned i) {
    return i < instr.args.size() ? program.values[instr.args[i]].bits : 0;
  };
  const std::int64_t result = evaluate(instr, program.typeOf(first), bits(0), bits(1), bits(2));
  const Value folded = program.constant(isComparison(instr.op) ? Type::Bool : instr.type, result);
  return leavesObject(program, instr, folded) ? kNoValue : folded;
}

std::uint32_t Builder::string(llvm::StringRef text) {
  const auto [entry, added] = strings_.try_emplace(text, program_.strings.size());
  if (added) program_.strings.push_back(text.str());
  return entry->second;
}

Value Builder::addVariable(Variable variable) {
  program_.variables.push_back(std::move(variable));
  return constant(Type::Ptr, addressOf(Space::Variable, program_.variables.size() - 1));
}

Value Builder::compute(Instr instr) {
  if (const Value folded = fold(program_, instr)) return folded;
  const Value result = program_.newRegister(isComparison(instr.op) ? Type::Bool : instr.type);
  instr.result = result;
  emit(std::move(instr));
  return result;
}

void Builder::assign(Value target, Value source) {
  emit({.op = Op::Copy, .type = typeOf(target), .result = target, .args = {convert(typeOf(target), source)}});
}

Value Builder::binary(Op op, Value left, Value right) {
  return compute({.op = op, .type = typeOf(left), .args = {left, convert(typeOf(left), right)}});
}

Value Builder::convert(Type type, Value value) {
  return typeOf(value) == type ? value : compute({.op = Op::Convert, .type = type, .args = {value}});
}

Value Builder::bitcast(Type type, Value value) {
  return compute({.op = Op::Bitcast, .type = type, .args = {value}});
}

Value Builder::select(Value condition, Value then, Value otherwise) {
  return compute(
      {.op = Op::Select, .type = typeOf(then), .args = {condition, then, convert(typeOf(then), otherwise)}});
}

Value Builder::builtin(Builtin which, unsigned axis) {
  return compute({.op = Op::Builtin, .type = Type::U32, .mode = mode(which), .index = axis});
}

Value Builder::unknown(Type type, UnknownKind kind, llvm::StringRef name, llvm::ArrayRef<Value> args,
                       SiteId site) {
  return compute({.op = Op::Unknown,
                  .type = type,
                  .mode = mode(kind),
                  .index = string(name),
                  .site = site,
                  .args = {args.begin(), args.end()}});
}

Value Builder::fromSharedWindow(Value address) {
  return binary(Op::Add, convert(Type::Ptr, convert(Type::U32, address)), kSharedBase, Type::Ptr);
}

/// Treats local addresses as global. Libraries test for them only to replace an atomic by an equivalent.
Value Builder::isIn(StateSpace space, Value address) {
  if (space == StateSpace::Local) return boolean(false);
  return binary(space == StateSpace::Shared ? Op::Eq : Op::Ne,
                binary(Op::Shr, convert(Type::Ptr, address), u32(kSpaceShift)), u32(mode(Space::Shared)));
}

Value Builder::exchange(Instr instr, unsigned variant) {
  if (instr.site == 0) return compute(std::move(instr));
  Instr wait{.op = Op::Converge,
             .mode = mode(instr.op),
             .index = variant,
             .site = instr.site,
             .args = {instr.args[0]}};
  if (instr.op == Op::Shuffle) wait.args.append({instr.args[2], instr.args[3]});
  emit(std::move(wait));
  instr.index = 1;
  return compute(std::move(instr));
}

Value Builder::warpVote(Vote kind, Value mask, Value predicate, SiteId site) {
  predicate = convert(Type::Bool, predicate);
  const Value ballot = exchange({.op = Op::Ballot,
                                 .type = Type::U32,
                                 .site = site,
                                 .args = {mask, kind == Vote::All ? negate(predicate) : predicate}},
                                mode(kind));
  return kind == Vote::None ? ballot : binary(kind == Vote::All ? Op::Eq : Op::Ne, ballot, u32(0));
}

Scope Builder::open(Op op, SiteId site, Value condition) {
  Instr opener{.op = op, .index = scopes_, .site = site};
  if (op == Op::If) opener.args = {convert(Type::Bool, condition)};
  if (op == Op::If) branches_.push_back(scopes_);
  emit(std::move(opener));
  return scopes_++;
}

void Builder::close(Scope scope) {
  if (!branches_.empty() && branches_.back() == scope) branches_.pop_back();
  emit({.op = Op::End, .index = scope});
}

void Builder::when(Value condition, SiteId site, llvm::function_ref<void()> body) {
  if (const auto known = constantOf(condition)) {
    if (*known != 0) body();
    return;
  }
  const Scope scope = open(Op::If, site, condition);
  body();
  close(scope);
}

void Builder::assume(Value condition, SiteId site) {
  when(negate(condition), site, [&] { emit({.op = Op::Abort, .site = site}); });
}

void Builder::opaque(OpaqueKind kind, llvm::StringRef reason, SiteId site, llvm::ArrayRef<Value> pointers) {
  emit({.op = Op::Opaque,
        .mode = mode(kind),
        .index = string(reason),
        .site = site,
        .args = {pointers.begin(), pointers.end()}});
}

void Builder::caveat(LedgerKind kind, llvm::StringRef message, SiteId site) {
  emit({.op = Op::Caveat, .mode = mode(kind), .index = string(message), .site = site});
}

void Builder::forEach(Value limit, std::int64_t step, llvm::function_ref<void(Value)> body) {
  const Value counter = program_.newRegister(Type::I64);
  assign(counter, constant(Type::I64, 0));
  const Scope loop = open(Op::Loop);
  when(negate(binary(Op::Lt, counter, limit)), 0, [&] { leave(loop); });
  body(counter);
  assign(counter, binary(Op::Add, counter, step, Type::I64));
  close(loop);
}

}  // namespace smemlint::ir
