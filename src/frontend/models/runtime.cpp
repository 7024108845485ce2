#include "../lower/lowering.h"
#include "models.h"

/// The CUDA runtime's host functions that launch a kernel or describe the device.
namespace smemlint::frontend {
namespace {

using namespace clang;
using ir::Value;
using Result = Model::Result;

constexpr std::size_t kConfigurationOperands = 7;
/// Three numbers; the larger properties are names and reserved space.
constexpr std::uint64_t kLargestProperty = 12;

/// Ordinarily cudaSuccess.
Value status(Lowering& lowering, const Call& call) {
  return lowering.build.unknown(lowering.file.types.scalar(call.resultType), ir::UnknownKind::Choice, "",
                                lowering.build.u32(lowering.site(call.range)));
}

/// cudaLaunchKernel(kernel, grid, block, void** arguments, bytes, stream)
Result launchWithArray(Lowering& lowering, const Call& call, const Model& /*model*/) {
  if (!lowering.onHost() || call.args.size() < 5) return std::nullopt;
  SmallVector<Value, kConfigurationOperands> configuration;
  for (const unsigned i : {1, 2, 4})
    llvm::append_range(configuration, lowering.scalars(call.args[i], call.range));

  QualType type = call.args[0].source->IgnoreParenCasts()->getType();
  if (const FunctionDecl* kernel = lowering.functionAt(call.args[0].value)) type = kernel->getType();
  const auto* prototype = (type->isPointerType() ? type->getPointeeType() : type)->getAs<FunctionProtoType>();
  SmallVector<Call::Argument> arguments;
  ASTContext& ast = lowering.file.ast;
  for (const QualType parameter : prototype != nullptr ? prototype->param_types() : ArrayRef<QualType>()) {
    const Value slot =
        lowering.build.offset(call.args[3].value, static_cast<std::int64_t>(8 * arguments.size()));
    arguments.push_back(
        {lowering.load(slot, ast.VoidPtrTy, call.range), ast.getLValueReferenceType(parameter)});
  }
  lowering.launch(call.args[0].value, configuration, arguments, call.range, call.args[4].source);
  return status(lowering, call);
}

/// cudaLaunchKernelEx(&configuration, kernel, arguments...); the structure starts with grid, block and bytes.
Result launchWithConfiguration(Lowering& lowering, const Call& call, const Model& model) {
  const QualType type = lowering.file.ast.getLValueReferenceType(call.args[0].type->getPointeeType());
  auto configuration = lowering.scalars({call.args[0].value, type}, call.range);
  if (!lowering.onHost() || configuration.size() < kConfigurationOperands) return std::nullopt;
  configuration.truncate(kConfigurationOperands);
  lowering.launch(call.args[1].value, configuration,
                  ArrayRef(call.args).drop_front(model.variant != 0 ? 2 : 3), call.range, nullptr);
  return status(lowering, call);
}

StringRef enumeratorName(const Call::Argument& argument) {
  const auto* reference = dyn_cast<DeclRefExpr>(argument.source->IgnoreParenImpCasts());
  return reference != nullptr ? reference->getDecl()->getName() : "";
}

Result setAttribute(Lowering& lowering, const Call& call, const Model& /*model*/) {
  if (enumeratorName(call.args[1]) == "cudaFuncAttributeMaxDynamicSharedMemorySize")
    lowering.build.emit({.op = ir::Op::OptIn,
                         .site = lowering.site(call.range),
                         .args = {call.args[0].value, call.args[2].value}});
  return status(lowering, call);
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
    lowering.fill(lowering.build.offset(call.args[0].value, lowering.file.types.offset(*field)),
                  field->getType(), call.range,
                  [&](const Leaf& leaf, Value) { return property(lowering, leaf.type, field->getName()); });
  }
  return status(lowering, call);
}

Result deviceAttribute(Lowering& lowering, const Call& call, const Model& /*model*/) {
  lowering.store(call.args[0].value, property(lowering, ir::Type::I32, enumeratorName(call.args[1])),
                 lowering.file.ast.IntTy, call.range);
  return status(lowering, call);
}

}  // namespace

void addRuntimeModels(ModelTable& table) {
  constexpr unsigned kLaunch = CallGraph::kLaunch;
  table["cudaLaunchKernel"] = table["cudaLaunchCooperativeKernel"] = {launchWithArray, 0, kLaunch};
  table["cudaLaunchKernelEx"] = {launchWithConfiguration, 1, kLaunch};
  table["cudaLaunchKernelExC"] = {launchWithConfiguration, 0, kLaunch};
  table["cudaFuncSetAttribute"] = {setAttribute, 0, kLaunch};
  table["cudaGetDeviceProperties"] = table["cudaGetDeviceProperties_v2"] = {deviceProperties};
  table["cudaDeviceGetAttribute"] = {deviceAttribute};
}

}  // namespace smemlint::frontend
