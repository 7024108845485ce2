#include "../lowering.h"
#include "models.h"

/// The host functions of CUDA that fill a device's variables or describe the device.
namespace smemlint::lower {
namespace {

using Result = CallHandler::Result;

/// The size in bytes of the largest numeric cudaDeviceProp field; larger ones are names or padding.
constexpr std::uint64_t kLargestProperty = 12;

/// cudaMemcpyToSymbol(symbol, source, bytes, offset)
Result copyToSymbol(const HandledCall& call) {
  if (!call.side.followsLaunches) return std::nullopt;
  call.build.emit({.op = Op::Upload,
                   .args = {call.build.binary(Op::Add, call.args[0].value, call.args[3].value),
                            call.args[1].value, call.args[2].value}});
  return callStatus(call);
}

/// cudaMemcpy(target, source, bytes), which is also an unknown call.
Result copyToBuffer(const HandledCall& call) {
  if (call.side.followsLaunches && call.args.size() >= 3)
    call.build.emit({.op = Op::Upload,
                     .mode = ir::mode(ir::UploadKind::ToBuffer),
                     .site = call.site(),
                     .args = {call.args[0].value, call.args[1].value, call.args[2].value}});
  return std::nullopt;
}

/// cudaGetSymbolAddress(&address, symbol): any later copy may write the symbol.
Result exposeSymbol(const HandledCall& call) {
  call.build.emit({.op = Op::Upload,
                   .mode = ir::mode(ir::UploadKind::Exposure),
                   .args = {call.args[1].value, call.build.constant(Type::Ptr, 0), call.build.u32(0)}});
  return std::nullopt;
}

StringRef enumeratorName(const Call::Argument& argument) {
  const auto* reference = dyn_cast<DeclRefExpr>(argument.source->IgnoreParenImpCasts());
  return reference != nullptr ? reference->getDecl()->getName() : "";
}

/// The value of a device property or attribute, if the target architecture fixes it.
std::optional<std::uint64_t> deviceLimit(const Architecture& target, StringRef name) {
  name.consume_front("cudaDevAttr");
  const auto is = [&](StringRef property, StringRef attribute) {
    return name == property || name == attribute;
  };
  if (is("warpSize", "WarpSize")) return kWarpSize;
  if (is("maxThreadsPerBlock", "MaxThreadsPerBlock")) return kMaxBlockSize;
  if (is("sharedMemPerBlock", "MaxSharedMemoryPerBlock")) return kDefaultSharedLimit;
  if (is("sharedMemPerBlockOptin", "MaxSharedMemoryPerBlockOptin")) return target.perBlock;
  if (is("sharedMemPerMultiprocessor", "MaxSharedMemoryPerMultiprocessor")) return target.perMultiprocessor;
  if (is("maxThreadsPerMultiProcessor", "MaxThreadsPerMultiProcessor"))
    return target.threadsPerMultiprocessor;
  if (is("major", "ComputeCapabilityMajor")) return target.number / 10;
  if (is("minor", "ComputeCapabilityMinor")) return target.number % 10;
  return std::nullopt;
}

Value property(const HandledCall& call, Type type, StringRef name) {
  const auto limit = deviceLimit(call.file.target, name);
  return limit ? call.build.constant(type, static_cast<std::int64_t>(*limit))
               : call.build.unknown(type, UnknownKind::Input, name);
}

Result deviceProperties(const HandledCall& call) {
  const RecordDecl* properties = call.args[0].type->getPointeeType()->getAsRecordDecl();
  for (const FieldDecl* field : properties->fields()) {
    if (call.file.types.size(field->getType()) > kLargestProperty) continue;
    call.memory.fill(
        call.build.offset(call.args[0].value, call.file.types.offset(*field)), field->getType(), call.range,
        [&](const ScalarField& leaf, Value) { return property(call, leaf.type, field->getName()); });
  }
  return callStatus(call);
}

Result deviceAttribute(const HandledCall& call) {
  call.memory.store(call.args[0].value, property(call, Type::I32, enumeratorName(call.args[1])),
                    call.file.ast.IntTy, call.range);
  return callStatus(call);
}

/// cudaOccupancyMaxPotentialBlockSize(&grid, &block, kernel, bytes, limit) gives any number of whole warps,
/// or the limit. That is 0 if there is none.
Result suggestBlockSize(const HandledCall& call) {
  if (call.args.size() < 5) return std::nullopt;
  ir::Builder& build = call.build;
  const auto number = [&](std::int64_t value) { return build.constant(Type::I32, value); };
  const auto answer = [&](StringRef name) {
    const Value any = build.unknown(Type::I32, UnknownKind::Input, name, build.u32(call.site()));
    return build.binary(Op::Max, any, number(1));
  };
  const Value warps =
      build.binary(Op::Min, answer("the warps of the suggested block"), number(kMaxBlockSize / kWarpSize));
  const Value limit = build.convert(Type::I32, call.args[4].value);
  const Value most = build.select(build.binary(Op::Lt, number(0), limit), limit, number(kMaxBlockSize));
  call.memory.store(call.args[0].value, answer("the suggested grid"), call.file.ast.IntTy, call.range);
  call.memory.store(call.args[1].value,
                    build.binary(Op::Min, build.binary(Op::Mul, warps, number(kWarpSize)), most),
                    call.file.ast.IntTy, call.range);
  return callStatus(call);
}

}  // namespace

Value callStatus(const HandledCall& call) {
  return call.build.unknown(call.file.types.scalar(call.resultType), UnknownKind::Choice, "",
                            call.build.u32(call.site()));
}

void addRuntimeModels(ModelTable& table) {
  constexpr unsigned kLaunch = CallGraph::kLaunch;
  table["cudaMemcpyToSymbol"] = table["cudaMemcpyToSymbolAsync"] = {copyToSymbol, 0, kLaunch};
  table["cudaMemcpy"] = table["cudaMemcpyAsync"] = {copyToBuffer};
  table["cudaGetSymbolAddress"] = {exposeSymbol, 0, kLaunch};
  table["cudaGetDeviceProperties"] = {deviceProperties};
  table["cudaDeviceGetAttribute"] = {deviceAttribute};
  for (const std::string name :
       {"cudaOccupancyMaxPotentialBlockSize", "cudaOccupancyMaxPotentialBlockSizeVariableSMem"})
    table[name] = table[name + "WithFlags"] = {suggestBlockSize};
}

}  // namespace smemlint::lower
