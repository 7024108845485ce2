#include "../lowering.h"
#include "models.h"
#include "smemlint/ptx/bits.h"

namespace smemlint::lower {
namespace {

using ir::Op;
using ir::Value;
using Result = Model::Result;

/// The arguments as values of the result's type, if the call takes `count` numbers and yields one.
std::optional<llvm::SmallVector<Value, 3>> numbers(Lowering& lowering, const Call& call, std::size_t count) {
  const auto isNumber = [](clang::QualType type) { return type.getNonReferenceType()->isArithmeticType(); };
  if (call.args.size() != count || !isNumber(call.resultType)) return std::nullopt;
  if (!llvm::all_of(call.args, [&](const Call::Argument& argument) { return isNumber(argument.type); }))
    return std::nullopt;
  llvm::SmallVector<Value, 3> values;
  for (const Call::Argument& argument : call.args) {
    values.push_back(lowering.build.convert(lowering.file.types.scalar(call.resultType.getNonReferenceType()),
                                            lowering.memory.scalars(argument, call.range).front()));
  }
  return values;
}

Result operation(Lowering& lowering, const Call& call, const Model& model) {
  const auto operands = numbers(lowering, call, 2);
  if (!operands) return std::nullopt;
  const Value result = lowering.build.binary(static_cast<Op>(model.variant), (*operands)[0], (*operands)[1]);
  if (!call.resultType->isReferenceType()) return result;
  // std::min yields a reference. One to a copy keeps its operands out of memory.
  const clang::QualType type = call.resultType.getNonReferenceType();
  const Value copy = lowering.memory.temporary(type);
  lowering.memory.store(copy, result, type, call.range);
  return copy;
}

/// Multiplies the low 24 bits of each operand.
Result multiply24(Lowering& lowering, const Call& call, const Model& model) {
  ir::Builder& build = lowering.build;
  const auto operands = numbers(lowering, call, 2);
  if (!operands) return std::nullopt;
  const Value sign = build.u32(model.variant != 0 ? 1 << 23 : 0);
  const auto low = [&](Value operand) {
    const Value biased = build.binary(Op::Add, build.convert(ir::Type::U32, operand), sign);
    return build.convert(build.typeOf(operand),
                         build.binary(Op::Sub, build.binary(Op::And, biased, build.u32(0xffffff)), sign));
  };
  const Value left = low((*operands)[0]);
  return build.binary(Op::Mul, left, low((*operands)[1]));
}

Result function(Lowering& lowering, const Call& call, const Model& model) {
  const auto operands =
      numbers(lowering, call, static_cast<ir::MathFunction>(model.variant) == ir::MathFunction::Pow ? 2 : 1);
  if (!operands) return std::nullopt;
  return lowering.build.compute({.op = Op::Math,
                                 .type = lowering.build.typeOf(operands->front()),
                                 .mode = ir::mode(model.variant),
                                 .args = {operands->begin(), operands->end()}});
}

/// The function works on the type of its operand, and its result is converted.
Result bitFunction(Lowering& lowering, const Call& call, const Model& model) {
  const Value operand = call.args[0].value;
  const Value result = lowering.build.compute({.op = Op::Math,
                                               .type = lowering.build.typeOf(operand),
                                               .mode = ir::mode(model.variant),
                                               .args = {operand}});
  return lowering.build.convert(lowering.file.types.scalar(call.resultType), result);
}

Result multiplyAdd(Lowering& lowering, const Call& call, const Model& /*model*/) {
  const auto operands = numbers(lowering, call, 3);
  if (!operands) return std::nullopt;
  return lowering.build.binary(Op::Add, lowering.build.binary(Op::Mul, (*operands)[0], (*operands)[1]),
                               (*operands)[2]);
}

Result reinterpret(Lowering& lowering, const Call& call, const Model& /*model*/) {
  return lowering.build.bitcast(lowering.file.types.scalar(call.resultType), call.args[0].value);
}

Result convert(Lowering& lowering, const Call& call, const Model& /*model*/) {
  return lowering.build.convert(lowering.file.types.scalar(call.resultType), call.args[0].value);
}

Result trailingZeros(Lowering& lowering, const Call& call, const Model& model) {
  return lowering.build.binary(Op::Sub, *bitFunction(lowering, call, model), lowering.build.u32(1));
}

Result doubleFromHalves(Lowering& lowering, const Call& call, const Model& /*model*/) {
  return lowering.build.bitcast(ir::Type::F64,
                                ptx::bits::join(lowering.build, call.args[1].value, call.args[0].value));
}

/// The variant is the position of the half's first bit.
Result halfOfDouble(Lowering& lowering, const Call& call, const Model& model) {
  ir::Builder& build = lowering.build;
  const Value whole = build.bitcast(ir::Type::U64, call.args[0].value);
  return build.convert(ir::Type::I32,
                       build.binary(Op::Shr, whole, build.constant(ir::Type::U64, model.variant)));
}

Result bytePermutation(Lowering& lowering, const Call& call, const Model& /*model*/) {
  return ptx::bits::permute(lowering.build, call.args[0].value, call.args[1].value, call.args[2].value,
                            /*signs=*/false);
}

}  // namespace

void addMathModels(ModelTable& table) {
  const auto add = [&](std::initializer_list<llvm::StringRef> names, Model model) {
    for (const llvm::StringRef name : names) table[name] = model;
  };
  using enum ir::MathFunction;
  add({"min", "umin", "llmin", "ullmin", "fmin", "fminf"}, {operation, ir::mode(Op::Min)});
  add({"max", "umax", "llmax", "ullmax", "fmax", "fmaxf"}, {operation, ir::mode(Op::Max)});
  add({"__mul24"}, {multiply24, 1});
  add({"__umul24"}, {multiply24, 0});
  add({"__fmul_rn", "__dmul_rn"}, {operation, ir::mode(Op::Mul)});
  add({"__mulhi", "__umulhi", "__mul64hi", "__umul64hi"}, {operation, ir::mode(Op::MulHigh)});
  add({"__fadd_rn", "__dadd_rn"}, {operation, ir::mode(Op::Add)});
  add({"__fdividef", "fdividef", "__fdiv_rn"}, {operation, ir::mode(Op::Div)});
  add({"fmod", "fmodf"}, {operation, ir::mode(Op::Rem)});
  add({"abs", "labs", "llabs", "fabs", "fabsf"}, {function, ir::mode(Abs)});
  add({"floor", "floorf"}, {function, ir::mode(Floor)});
  add({"ceil", "ceilf"}, {function, ir::mode(Ceil)});
  add({"round", "roundf"}, {function, ir::mode(Round)});
  add({"rint", "rintf", "nearbyint", "nearbyintf"}, {function, ir::mode(RoundToEven)});
  add({"trunc", "truncf"}, {function, ir::mode(Truncate)});
  add({"sqrt", "sqrtf"}, {function, ir::mode(Sqrt)});
  add({"exp", "expf", "__expf"}, {function, ir::mode(Exp)});
  add({"exp2", "exp2f"}, {function, ir::mode(Exp2)});
  add({"log", "logf", "__logf"}, {function, ir::mode(Log)});
  add({"log2", "log2f", "__log2f"}, {function, ir::mode(Log2)});
  add({"pow", "powf", "__powf"}, {function, ir::mode(Pow)});
  add({"__popc", "__popcll", "popcount", "popcountl", "popcountll"}, {bitFunction, ir::mode(PopCount)});
  add({"__clz", "__clzll", "clz", "clzl", "clzll"}, {bitFunction, ir::mode(LeadingZeros)});
  add({"__ffs", "__ffsll", "ffs", "ffsll"}, {bitFunction, ir::mode(FirstSet)});
  add({"ctz", "ctzl", "ctzll"}, {trailingZeros, ir::mode(FirstSet)});
  add({"__brev", "__brevll"}, {bitFunction, ir::mode(Reverse)});
  add({"fma", "fmaf", "__fmaf_rn"}, {multiplyAdd});
  add({"__float_as_int", "__float_as_uint", "__int_as_float", "__uint_as_float", "__double_as_longlong",
       "__longlong_as_double"},
      {reinterpret});
  add({"__int2float_rn", "__uint2float_rn", "__int2double_rn", "__uint2double_rn", "__double2float_rn"},
      {convert});
  for (const std::string conversion : {"float2int", "float2uint", "float2ll", "float2ull", "double2int",
                                       "double2uint", "double2ll", "double2ull"}) {
    for (const auto& [suffix, rounding] :
         {std::pair{"_rd", Floor}, {"_ru", Ceil}, {"_rn", RoundToEven}, {"_rz", Truncate}})
      table["__" + conversion + suffix] = {bitFunction, ir::mode(rounding)};
  }
  add({"lround", "lroundf", "llround", "llroundf"}, {bitFunction, ir::mode(Round)});
  add({"lrint", "lrintf", "llrint", "llrintf"}, {bitFunction, ir::mode(RoundToEven)});
  add({"__hiloint2double"}, {doubleFromHalves});
  add({"__double2loint"}, {halfOfDouble, 0});
  add({"__double2hiint"}, {halfOfDouble, 32});
  add({"__byte_perm"}, {bytePermutation});
}

}  // namespace smemlint::lower
