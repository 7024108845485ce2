
#include "../lowering.h"
#include "models.h"

/// The host functions of CUDA that fill a device's variables or describe the device.
namespace smemlint::lower {
namespace {

using namespace clang;
using ir::Value;
using Result = Model::Result;

/// Three numbers; the larger properties are names and reserved space.
constexpr std::uint64_t kLargestProperty = 12;

/// cudaMemcpyToSymbol(symbol, source, bytes, offset)
Result copyToSymbol(Lowering& lowering, const Call& call, const Model& /*model*/) {
  if (!lowering.side.followsLaunches) return std::nullopt;
  lowering.build.emit({.op = ir::Op::Upload,
                       .args = {lowering.build.binary(ir::Op::Add, call.args[0].value, call.args[3].value),
                                call.args[1].value, call.args[2].value}});
  return callStatus(lowering, call);
}

/// cudaGetSymbolAddress(&address, symbol): any later copy may write the symbol.
Result exposeSymbol(Lowering& lowering, const Call& call, const Model& /*model*/) {
  ir::Builder& build = lowering.build;
  build.emit({.op = ir::Op::Upload,
              .mode = ir::mode(ir::UploadKind::Exposure),
              .args = {call.args[1].value, build.constant(ir::Type::Ptr, 0), build.u32(0)}});
  return std::nullopt;
}

StringRef enumeratorName(const Call::Argument& argument) {
  const auto* reference = dyn_cast<DeclRefExpr>(argument.source->IgnoreParenImpCasts());
  return reference != nullptr ? reference->getDecl()->getName() : "";
}

/// What the target settles, by the name of the property or of its attribute.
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

Value property(Lowering& lowering, ir::Type type, StringRef name) {
  const auto limit = deviceLimit(lowering.file.target, name);
  return limit ? lowering.build.constant(type, static_cast<std::int64_t>(*limit))
               : lowering.build.unknown(type, ir::UnknownKind::Input, name);
}

Result deviceProperties(Lowering& lowering, const Call& call, const Model& /*model*/) {
  const RecordDecl* properties = call.args[0].type->getPointeeType()->getAsRecordDecl();
  for (const FieldDecl* field : properties->fields()) {
    if (lowering.file.types.size(field->getType()) > kLargestProperty) continue;
    lowering.memory.fill(
        lowering.build.offset(call.args[0].value, lowering.file.types.offset(*field)), field->getType(),
        call.range, [&](const Leaf& leaf, Value) { return property(lowering, leaf.type, field->getName()); });
  }
  return callStatus(lowering, call);
}

Result deviceAttribute(Lowering& lowering, const Call& call, const Model& /*model*/) {
  lowering.memory.store(call.args[0].value, property(lowering, ir::Type::I32, enumeratorName(call.args[1])),
                        lowering.file.ast.IntTy, call.range);
  return callStatus(lowering, call);
}

}  // namespace

Value callStatus(Lowering& lowering, const Call& call) {
  return lowering.build.unknown(lowering.file.types.scalar(call.resultType), ir::UnknownKind::Choice, "",
                                lowering.build.u32(lowering.site(call.range)));
}

void addRuntimeModels(ModelTable& table) {
  constexpr unsigned kLaunch = CallGraph::kLaunch;
  table["cudaMemcpyToSymbol"] = table["cudaMemcpyToSymbolAsync"] = {copyToSymbol, 0, kLaunch};
  table["cudaGetSymbolAddress"] = {exposeSymbol, 0, kLaunch};
  table["cudaGetDeviceProperties"] = {deviceProperties};
  table["cudaDeviceGetAttribute"] = {deviceAttribute};
}

}  // namespace smemlint::lower
