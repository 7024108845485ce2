#include "../lowering.h"
#include "models.h"

namespace smemlint::lower {
namespace {

constexpr std::int64_t kMaxRank = 5;
/// The size of each CUtensorMapDataType, one hex digit each; 0 for the packed types.
constexpr std::int64_t kElementSizes = 0x4442842884421;

enum Argument : std::uint8_t { kMap, kElement, kRank, kBox = 6, kSteps };

CallHandler::Result encodeTiled(const HandledCall& call) {
  ir::Builder& build = call.build;
  const auto argument = [&](Argument which) { return call.args[which].value; };
  const Value digit = build.binary(Op::Mul, build.convert(Type::U32, argument(kElement)), build.u32(4));
  const Value bytes = build.program().newRegister(Type::U64);
  build.assign(
      bytes, build.binary(Op::And, build.binary(Op::Shr, build.constant(Type::U64, kElementSizes), digit), 15,
                          Type::U64));
  for (std::int64_t axis = 0; axis < kMaxRank; ++axis) {
    build.when(build.binary(Op::Lt, build.u32(axis), argument(kRank)), call.site(), [&] {
      const auto entry = [&](Argument array) {
        return call.memory.load(build.offset(argument(array), 4 * axis), call.file.ast.UnsignedIntTy,
                                call.range);
      };
      const Value step = axis == 0 ? build.u32(1) : entry(kSteps);
      const Value taken =
          build.binary(Op::Add, build.binary(Op::Div, build.binary(Op::Sub, entry(kBox), build.u32(1)), step),
                       build.u32(1));
      build.assign(bytes, build.binary(Op::Mul, bytes, taken));
    });
  }
  call.memory.store(argument(kMap), build.binary(Op::Add, bytes, ir::kTensorMapMark << 32, Type::U64),
                    call.file.ast.UnsignedLongTy, call.range);
  return build.constant(call.file.types.scalar(call.resultType), 0);
}

}  // namespace

CallHandler::Result encodeThroughPointer(const HandledCall& call) {
  constexpr std::size_t kArguments = 12;
  const auto* map =
      call.args.size() == kArguments ? call.args[kMap].type->getPointeeCXXRecordDecl() : nullptr;
  return map != nullptr && map->getName() == "CUtensorMap_st" && !call.resultType->isVoidType()
             ? encodeTiled(call)
             : std::nullopt;
}

void addTensorMapModels(ModelTable& table) { table["cuTensorMapEncodeTiled"] = {encodeTiled}; }

}  // namespace smemlint::lower
