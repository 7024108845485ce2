/// Lowers PTX operands: registers, numbers and expressions.

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

#include "lowering.h"
#include "smemlint/ptx/cluster.h"

namespace smemlint::ptx {

using llvm::StringSwitch;

namespace {

struct Operator {
  StringRef text;
  Op op;
  unsigned precedence;
};

constexpr auto kOperators = std::to_array<Operator>({{"|", Op::Or, 1},
                                                     {"^", Op::Xor, 2},
                                                     {"&", Op::And, 3},
                                                     {"<<", Op::Shl, 4},
                                                     {">>", Op::Shr, 4},
                                                     {"+", Op::Add, 5},
                                                     {"-", Op::Sub, 5},
                                                     {"*", Op::Mul, 6},
                                                     {"/", Op::Div, 6}});
constexpr unsigned kUnary = 7;

}  // namespace

Value PtxLowering::term(StringRef text) {
  const StringRef whole = text;
  const Value value = expression(text, 0);
  return text.trim().empty() ? value : build_.unknown(Type::U32, ir::UnknownKind::Lost, whole, {}, here());
}

Value PtxLowering::expression(StringRef& text, unsigned precedence) {
  Value left = primary(text);
  while (true) {
    text = text.ltrim();
    const auto* next =
        llvm::find_if(kOperators, [&](const Operator& row) { return text.starts_with(row.text); });
    if (next == kOperators.end() || next->precedence <= precedence) return left;
    text = text.drop_front(next->text.size());
    const Value right = expression(text, next->precedence);
    left = build_.binary(next->op, build_.typeOf(left) == Type::Ptr ? left : build_.convert(Type::I64, left),
                         right);
  }
}

Value PtxLowering::primary(StringRef& text) {
  text = text.ltrim();
  if (text.consume_front("!")) return build_.negate(expression(text, kUnary));
  if (text.consume_front("-"))
    return build_.binary(Op::Sub, build_.constant(Type::I64, 0), expression(text, kUnary));
  if (text.consume_front("~"))
    return build_.binary(Op::Xor, build_.constant(Type::I64, -1), expression(text, kUnary));
  if (text.consume_front("(")) {
    const Value inner = expression(text, 0);
    text.consume_front(")");
    return inner;
  }
  const StringRef word =
      text.take_while([](char c) { return llvm::isAlnum(c) || StringRef("_$%.").contains(c); });
  text = text.drop_front(word.size());
  return named(word);
}

Value PtxLowering::named(StringRef word) {
  if (const Value known = registers_.lookup(word)) return known;
  if (word == "WARP_SZ") return build_.constant(Type::I64, kWarpSize);
  if (word.consume_front("%")) {
    std::size_t position = 0;
    if (!word.getAsInteger(10, position) && position < operands_.size()) return operands_[position];
    return specialRegister(word.ltrim('%'));
  }
  std::uint64_t number = 0;
  const bool isFloat = word.consume_front_insensitive("0f") || word.consume_front_insensitive("0d");
  if (!word.rtrim('U').getAsInteger(isFloat ? 16 : 0, number))
    return build_.constant(Type::I64, static_cast<std::int64_t>(number));
  // An unknown name may be a register set by an earlier `asm` statement.
  return build_.unknown(Type::U32, ir::UnknownKind::Lost, word, {}, here());
}

std::vector<std::string> PtxLowering::partsOf(std::size_t position) {
  const auto& terms = instr_->takeOperand(position).terms;
  std::vector<std::string> parts(terms.begin(), terms.end());
  if (instr_->has("b128") && parts.size() == 1) parts.push_back(parts.front() + "$high");
  return parts;
}

std::optional<Type> PtxLowering::takeType() {
  std::optional<Type> type;
  instr_->takeIf([&](StringRef modifier) {
    type = StringSwitch<std::optional<Type>>(modifier)
               .Cases({"b8", "u8"}, Type::U8)
               .Case("s8", Type::I8)
               .Cases({"b16", "u16"}, Type::U16)
               .Case("s16", Type::I16)
               .Cases({"b32", "u32"}, Type::U32)
               .Case("s32", Type::I32)
               .Cases({"b64", "u64"}, Type::U64)
               .Case("s64", Type::I64)
               .Case("f32", Type::F32)
               .Case("f64", Type::F64)
               .Case("pred", Type::Bool)
               .Default(std::nullopt);
    return type.has_value();
  });
  return type;
}

Type PtxLowering::takeStoredType() {
  if (const auto type = takeType()) return *type;
  return instr_
      ->choose<Type>({{"f16", Type::U16},
                      {"bf16", Type::U16},
                      {"f16x2", Type::U32},
                      {"bf16x2", Type::U32},
                      {"b128", Type::U64}})
      .value_or(Type::U32);
}

bool PtxLowering::takeSpace() {
  return instr_
      ->takeOneOf({"shared", "shared::cta", "shared::cluster", "global", "local", "const", "param",
                   "param::entry", "param::func"})
      .starts_with("shared");
}

ir::Instr PtxLowering::takeOrdering() {
  using enum ir::Ordering;
  using enum ir::MemoryScope;
  return {.ordering =
              instr_
                  ->choose<ir::Ordering>(
                      {{"acq_rel", Both}, {"acquire", Acquire}, {"release", Release}, {"relaxed", Relaxed}})
                  .value_or(Usual),
          .reach = instr_
                       ->choose<ir::MemoryScope>(
                           {{"cta", Block}, {"cluster", Cluster}, {"gpu", Device}, {"sys", Device}})
                       .value_or(instr_->name() == "mbarrier" ? Block : Device)};
}

void PtxLowering::takeCacheHints() {
  if (instr_->take("L2::cache_hint")) instr_->takeOperand(instr_->operandCount() - 1);
  instr_->allow({"L1::", "L2::"});
}

Value PtxLowering::specialRegister(StringRef name) {
  const auto [vector, component] = name.split('.');
  const unsigned axis = StringSwitch<unsigned>(component).Case("y", 1).Case("z", 2).Default(0);
  const int which =
      StringSwitch<int>(vector).Case("tid", 0).Case("ctaid", 1).Case("ntid", 2).Case("nctaid", 3).Default(-1);
  if (which >= 0 && component.size() == 1 && StringRef("xyz").contains(component))
    return build_.builtin(static_cast<ir::Builtin>(which), axis);
  if (const Value known = cluster::specialRegister(build_, vector, axis)) return known;
  if (name == "laneid") return build_.lane();
  // %warpid is per multiprocessor, so a block's warps start at an unknown offset.
  if (name == "warpid") {
    caveat(ir::LedgerKind::RoughModel,
           "the warps of a block are taken to have consecutive values of %warpid");
    const Value warp = build_.binaryImm(Op::Shr, build_.builtin(ir::Builtin::ThreadRank), 5);
    return build_.binary(Op::Add, warp, build_.unknown(Type::U32, ir::UnknownKind::Data, name));
  }
  if (name == "dynamic_smem_size") return build_.builtin(ir::Builtin::DynamicBytes);
  if (!name.consume_front("lanemask_"))
    return build_.unknown(Type::U32, ir::UnknownKind::Lost, name, {}, here());
  const Value own = build_.binary(Op::Shl, build_.u32(1), build_.lane());
  if (name == "eq") return own;
  const Value below =
      build_.binaryImm(Op::Sub, name == "lt" || name == "ge" ? own : build_.binary(Op::Add, own, own), 1);
  return name.starts_with("l") ? below : build_.binaryImm(Op::Xor, below, -1);
}

Value PtxLowering::input(std::size_t position, Type type) {
  const auto& terms = instr_->takeOperand(position, 1).terms;
  if (terms.empty()) return build_.constant(type, 0);
  const Value value = term(terms.front());
  return type == Type::Bool ? build_.convert(type, value) : build_.bitcast(type, value);
}

Value PtxLowering::address(std::size_t position, bool shared) {
  return addressIn(instr_->takeOperand(position, 1), shared);
}

Value PtxLowering::addressIn(const Operand& operand, bool shared) {
  Value sum = build_.constant(Type::Ptr, 0);
  for (const StringRef text : operand.terms) sum = build_.binary(Op::Add, sum, term(text));
  return shared ? build_.fromSharedWindow(sum) : sum;
}

std::size_t PtxLowering::firstAddress() {
  std::size_t position = 0;
  while (position < instr_->operandCount() && !instr_->peek(position).isAddress) ++position;
  return position;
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

void PtxLowering::output(Value value, Value second) {
  const auto& targets = instr_->takeOperand(0, second != ir::kNoValue ? 2 : 1).terms;
  for (const auto [target, result] : llvm::zip(targets, std::array{value, second})) {
    if (result != ir::kNoValue) assign(target, result);
  }
}

void PtxLowering::unknownOutputs(ir::UnknownKind kind, llvm::ArrayRef<Value> inputs) {
  if (instr_->peek(0).isAddress) return;
  const std::string opcode = instr_->opcode();
  for (const auto [index, target] : llvm::enumerate(instr_->takeOperand(0).terms)) {
    std::size_t position = 0;
    const bool placeholder =
        !target.drop_front().getAsInteger(10, position) && position < outputs_ && target[0] == '%';
    const Type type = instr_->name() == "setp" ? Type::Bool
                      : placeholder            ? build_.typeOf(operands_[position])
                                               : Type::U32;
    assign(target, build_.unknown(type, kind, fmt::format("{}#{}", opcode, index), inputs, here()));
  }
}

}  // namespace smemlint::ptx
