#include "../lowering.h"
#include "models.h"
#include "smemlint/ptx/bits.h"

namespace smemlint::lower {
namespace {

using Result = CallHandler::Result;

/// The arguments as values of the result's type, if the call takes `count` numbers and yields one.
std::optional<SmallVector<Value, 3>> numbers(const HandledCall& call, std::size_t count) {
  const auto isNumber = [](QualType type) { return type.getNonReferenceType()->isArithmeticType(); };
  if (call.args.size() != count || !isNumber(call.resultType)) return std::nullopt;
  if (!llvm::all_of(call.args, [&](const Call::Argument& argument) { return isNumber(argument.type); }))
    return std::nullopt;
  SmallVector<Value, 3> values;
  for (const Call::Argument& argument : call.args) {
    values.push_back(call.build.convert(call.file.types.scalar(call.resultType.getNonReferenceType()),
                                        call.memory.scalars(argument, call.range).front()));
  }
  return values;
}

Result operation(const HandledCall& call) {
  const auto operands = numbers(call, 2);
  if (!operands) return std::nullopt;
  const Value result = call.build.binary(static_cast<Op>(call.variant), (*operands)[0], (*operands)[1]);
  if (!call.resultType->isReferenceType()) return result;
  // std::min returns a reference. Referring to a copy lets the operands stay in registers.
  const QualType type = call.resultType.getNonReferenceType();
  const Value copy = call.memory.temporary(type);
  call.memory.store(copy, result, type, call.range);
  return copy;
}

Result multiply24(const HandledCall& call) {
  ir::Builder& build = call.build;
  const auto operands = numbers(call, 2);
  if (!operands) return std::nullopt;
  const Value sign = build.u32(call.variant != 0 ? 1 << 23 : 0);
  const auto low = [&](Value operand) {
    const Value biased = build.binary(Op::Add, build.convert(Type::U32, operand), sign);
    return build.convert(build.typeOf(operand),
                         build.binary(Op::Sub, build.binary(Op::And, biased, build.u32(0xffffff)), sign));
  };
  const Value left = low((*operands)[0]);
  return build.binary(Op::Mul, left, low((*operands)[1]));
}

Result function(const HandledCall& call) {
  const auto operands =
      numbers(call, static_cast<ir::MathFunction>(call.variant) == ir::MathFunction::Pow ? 2 : 1);
  if (!operands) return std::nullopt;
  return call.build.compute({.op = Op::Math,
                             .type = call.build.typeOf(operands->front()),
                             .mode = ir::mode(call.variant),
                             .args = {operands->begin(), operands->end()}});
}

/// Applies a MathFunction in the operand's type, then converts the result.
Result bitFunction(const HandledCall& call) {
  const Value operand = call.args[0].value;
  const Value result = call.build.compute({.op = Op::Math,
                                           .type = call.build.typeOf(operand),
                                           .mode = ir::mode(call.variant),
                                           .args = {operand}});
  return call.asResult(result);
}

Result multiplyAdd(const HandledCall& call) {
  const auto operands = numbers(call, 3);
  if (!operands) return std::nullopt;
  return call.build.binary(Op::Add, call.build.binary(Op::Mul, (*operands)[0], (*operands)[1]),
                           (*operands)[2]);
}

Result reinterpret(const HandledCall& call) {
  return call.build.bitcast(call.file.types.scalar(call.resultType), call.args[0].value);
}

Result convert(const HandledCall& call) { return call.asResult(call.args[0].value); }

Result trailingZeros(const HandledCall& call) {
  return call.build.binary(Op::Sub, *bitFunction(call), call.build.u32(1));
}

Result doubleFromHalves(const HandledCall& call) {
  return call.build.bitcast(Type::F64, ptx::bits::join(call.build, call.args[1].value, call.args[0].value));
}

/// Lowers __double2loint and __double2hiint. `call.variant` is the shift, 0 or 32.
Result halfOfDouble(const HandledCall& call) {
  ir::Builder& build = call.build;
  const Value whole = build.bitcast(Type::U64, call.args[0].value);
  return build.convert(Type::I32, build.binary(Op::Shr, whole, build.constant(Type::U64, call.variant)));
}

Result bytePermutation(const HandledCall& call) {
  return ptx::bits::permute(call.build, call.args[0].value, call.args[1].value, call.args[2].value,
                            /*signs=*/false);
}

}  // namespace

void addMathModels(ModelTable& table) {
  using enum ir::MathFunction;
  add(table, {"min", "umin", "llmin", "ullmin", "fmin", "fminf"}, {operation, ir::mode(Op::Min)});
  add(table, {"max", "umax", "llmax", "ullmax", "fmax", "fmaxf"}, {operation, ir::mode(Op::Max)});
  table["__mul24"] = {multiply24, 1};
  table["__umul24"] = {multiply24, 0};
  add(table, {"__fmul_rn", "__dmul_rn"}, {operation, ir::mode(Op::Mul)});
  add(table, {"__mulhi", "__umulhi", "__mul64hi", "__umul64hi"}, {operation, ir::mode(Op::MulHigh)});
  add(table, {"__fadd_rn", "__dadd_rn"}, {operation, ir::mode(Op::Add)});
  add(table, {"__fdividef", "fdividef", "__fdiv_rn"}, {operation, ir::mode(Op::Div)});
  add(table, {"fmod", "fmodf"}, {operation, ir::mode(Op::Rem)});
  add(table, {"abs", "labs", "llabs", "fabs", "fabsf"}, {function, ir::mode(Abs)});
  add(table, {"floor", "floorf"}, {function, ir::mode(Floor)});
  add(table, {"ceil", "ceilf"}, {function, ir::mode(Ceil)});
  add(table, {"round", "roundf"}, {function, ir::mode(Round)});
  add(table, {"rint", "rintf", "nearbyint", "nearbyintf"}, {function, ir::mode(RoundToEven)});
  add(table, {"trunc", "truncf"}, {function, ir::mode(Truncate)});
  add(table, {"sqrt", "sqrtf"}, {function, ir::mode(Sqrt)});
  add(table, {"exp", "expf", "__expf"}, {function, ir::mode(Exp)});
  add(table, {"exp2", "exp2f"}, {function, ir::mode(Exp2)});
  add(table, {"log", "logf", "__logf"}, {function, ir::mode(Log)});
  add(table, {"log2", "log2f", "__log2f"}, {function, ir::mode(Log2)});
  add(table, {"pow", "powf", "__powf"}, {function, ir::mode(Pow)});
  add(table, {"__popc", "__popcll", "popcount", "popcountl", "popcountll"},
      {bitFunction, ir::mode(PopCount)});
  add(table, {"__clz", "__clzll", "clz", "clzl", "clzll"}, {bitFunction, ir::mode(LeadingZeros)});
  add(table, {"__ffs", "__ffsll", "ffs", "ffsll"}, {bitFunction, ir::mode(FirstSet)});
  add(table, {"ctz", "ctzl", "ctzll"}, {trailingZeros, ir::mode(FirstSet)});
  add(table, {"__brev", "__brevll"}, {bitFunction, ir::mode(Reverse)});
  add(table, {"fma", "fmaf", "__fmaf_rn"}, {multiplyAdd});
  add(table,
      {"__float_as_int", "__float_as_uint", "__int_as_float", "__uint_as_float", "__double_as_longlong",
       "__longlong_as_double"},
      {reinterpret});
  add(table,
      {"__int2float_rn", "__uint2float_rn", "__int2double_rn", "__uint2double_rn", "__double2float_rn"},
      {convert});
  for (const std::string conversion : {"float2int", "float2uint", "float2ll", "float2ull", "double2int",
                                       "double2uint", "double2ll", "double2ull"}) {
    for (const auto& [suffix, rounding] :
         {std::pair{"_rd", Floor}, {"_ru", Ceil}, {"_rn", RoundToEven}, {"_rz", Truncate}})
      table["__" + conversion + suffix] = {bitFunction, ir::mode(rounding)};
  }
  add(table, {"lround", "lroundf", "llround", "llroundf"}, {bitFunction, ir::mode(Round)});
  add(table, {"lrint", "lrintf", "llrint", "llrintf"}, {bitFunction, ir::mode(RoundToEven)});
  table["__hiloint2double"] = {doubleFromHalves};
  table["__double2loint"] = {halfOfDouble, 0};
  table["__double2hiint"] = {halfOfDouble, 32};
  table["__byte_perm"] = {bytePermutation};
}

}  // namespace smemlint::lower
