#include <llvm/ADT/SmallVectorExtras.h>
#include "../lower/lowering.h"
#include "models.h"

/// The host functions of CUDA that launch a kernel, prepare its launch or describe the device.
namespace smemlint::frontend {
namespace {

using namespace clang;
using ir::Value;
using Result = Model::Result;

constexpr std::size_t kConfigurationOperands = 7;
/// Three numbers; the larger properties are names and reserved space.
constexpr std::uint64_t kLargestProperty = 12;
/// cudaFuncAttributeMaxDynamicSharedMemorySize, and its namesake in the driver's API.
constexpr std::int64_t kDynamicSizeAttribute = 8;

/// Ordinarily cudaSuccess.
Value status(Lowering& lowering, const Call& call) {
  return lowering.build.unknown(lowering.file.types.scalar(call.resultType), ir::UnknownKind::Choice, "",
                                lowering.build.u32(lowering.site(call.range)));
}

/// The scalars of the structure that an argument points to.
SmallVector<Value, 4> fieldsOf(Lowering& lowering, const Call::Argument& pointer, const Call& call) {
  return lowering.scalars(
      {pointer.value, lowering.file.ast.getLValueReferenceType(pointer.type->getPointeeType())}, call.range);
}

/// cudaLaunchKernel(kernel, grid, block, void** arguments, bytes, stream)
Result launchWithArray(Lowering& lowering, const Call& call, const Model& /*model*/) {
  if (!lowering.onHost() || call.args.size() < 5) return std::nullopt;
  SmallVector<Value, kConfigurationOperands> configuration;
  for (const unsigned i : {1, 2, 4})
    llvm::append_range(configuration, lowering.scalars(call.args[i], call.range));
  lowering.launchWithArray(call.args[0], configuration, call.args[3].value, call.range, call.args[4].source);
  return status(lowering, call);
}

/// cuLaunchKernel(function, the grid's and the block's six extents, bytes, stream, void** arguments)
Result launchByDriver(Lowering& lowering, const Call& call, const Model& /*model*/) {
  const auto configuration = llvm::map_to_vector(ArrayRef(call.args).slice(1, kConfigurationOperands),
                                                 std::mem_fn(&Call::Argument::value));
  lowering.launchWithArray(call.args[0], configuration, call.args[9].value, call.range, call.args[7].source);
  return status(lowering, call);
}

/// The extents that a list of cudaLaunchAttribute, or of the driver's CUlaunchAttribute, gives a cluster.
std::array<Value, 3> clusterIn(Lowering& lowering, Value attributes, Value count, SourceRange range) {
  constexpr std::int64_t kAttributeBytes = 72;
  constexpr std::int64_t kValueOffset = 8;
  constexpr std::int64_t kClusterDimension = 4;
  constexpr std::int64_t kMaxAttributes = 8;
  ir::Builder& build = lowering.build;
  std::array<Value, 3> extents{};
  for (Value& extent : extents)
    build.assign(extent = build.program().newRegister(ir::Type::U32), build.u32(1));
  for (std::int64_t position = 0; position < kMaxAttributes; ++position) {
    const auto word = [&](std::int64_t offset) {
      return lowering.load(build.offset(attributes, position * kAttributeBytes + offset),
                           lowering.file.ast.UnsignedIntTy, range);
    };
    build.when(build.binary(ir::Op::Lt, build.u32(position), count), lowering.site(range), [&] {
      build.when(build.binary(ir::Op::Eq, word(0), build.u32(kClusterDimension)), lowering.site(range), [&] {
        for (const auto [axis, extent] : llvm::enumerate(extents))
          build.assign(extent, word(kValueOffset + 4 * static_cast<std::int64_t>(axis)));
      });
    });
  }
  return extents;
}

enum class Arguments : std::uint8_t { Listed, InArray };

/// cudaLaunchKernelEx(&configuration, kernel, arguments); the structure has grid, block, bytes, stream,
/// attributes and their number.
Result launchWithConfiguration(Lowering& lowering, const Call& call, const Model& model) {
  auto configuration = fieldsOf(lowering, call.args[0], call);
  if (!lowering.onHost() || configuration.size() != kConfigurationOperands + 3) return std::nullopt;
  const auto cluster =
      clusterIn(lowering, configuration[kConfigurationOperands + 1], configuration.back(), call.range);
  configuration.truncate(kConfigurationOperands);
  llvm::append_range(configuration, cluster);
  if (static_cast<Arguments>(model.variant) == Arguments::Listed)
    lowering.launch(call.args[1].value, configuration, ArrayRef(call.args).drop_front(2), call.range,
                    nullptr);
  else
    lowering.launchWithArray(call.args[1], configuration, call.args[2].value, call.range, nullptr);
  return status(lowering, call);
}

/// A graph's node is taken to run. The last argument points to kernel, grid, block, bytes and arguments.
Result setKernelNode(Lowering& lowering, const Call& call, const Model& /*model*/) {
  const auto fields = fieldsOf(lowering, call.args.back(), call);
  lowering.launchWithArray({fields[0], lowering.file.ast.VoidPtrTy},
                           ArrayRef(fields).slice(1, kConfigurationOperands),
                           fields[1 + kConfigurationOperands], call.range, nullptr);
  return status(lowering, call);
}

/// The variant is the position of the kernel. The attribute and its value are the first of the others.
Result setAttribute(Lowering& lowering, const Call& call, const Model& model) {
  ir::Builder& build = lowering.build;
  const ArrayRef<Call::Argument> setting = ArrayRef(call.args).drop_front(model.variant == 0 ? 1 : 0);
  const ir::SiteId site = lowering.site(call.range);
  build.when(build.binary(ir::Op::Eq, setting[0].value, build.u32(kDynamicSizeAttribute)), site, [&] {
    build.emit(
        {.op = ir::Op::OptIn, .site = site, .args = {call.args[model.variant].value, setting[1].value}});
  });
  return status(lowering, call);
}

/// cudaGetFuncBySymbol(&handle, kernel): the kernel's address serves as its handle.
Result handleOfKernel(Lowering& lowering, const Call& call, const Model& /*model*/) {
  lowering.store(call.args[0].value, call.args[1].value, lowering.file.ast.VoidPtrTy, call.range);
  return status(lowering, call);
}

/// cudaMemcpyToSymbol(symbol, source, bytes, offset)
Result copyToSymbol(Lowering& lowering, const Call& call, const Model& /*model*/) {
  if (!lowering.onHost()) return std::nullopt;
  lowering.build.emit({.op = ir::Op::Upload,
                       .args = {lowering.build.binary(ir::Op::Add, call.args[0].value, call.args[3].value),
                                call.args[1].value, call.args[2].value}});
  return status(lowering, call);
}

/// cudaGetSymbolAddress(&address, symbol): any later copy may write the symbol.
Result exposeSymbol(Lowering& lowering, const Call& call, const Model& /*model*/) {
  ir::Builder& build = lowering.build;
  build.emit({.op = ir::Op::Upload,
              .mode = 1,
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
  table["cuLaunchKernel"] = table["cuLaunchCooperativeKernel"] = {launchByDriver, 0, kLaunch};
  table["cudaLaunchKernelEx"] = {launchWithConfiguration, ir::mode(Arguments::Listed), kLaunch};
  table["cudaLaunchKernelExC"] =
      table["cuLaunchKernelEx"] = {launchWithConfiguration, ir::mode(Arguments::InArray), kLaunch};
  table["cudaGraphAddKernelNode"] = table["cudaGraphKernelNodeSetParams"] =
      table["cudaGraphExecKernelNodeSetParams"] = {setKernelNode, 0, kLaunch};
  table["cudaFuncSetAttribute"] = table["cudaKernelSetAttributeForDevice"] =
      table["cuFuncSetAttribute"] = {setAttribute, 0, kLaunch};
  table["cuKernelSetAttribute"] = {setAttribute, 2, kLaunch};
  table["cudaGetFuncBySymbol"] = table["cudaGetKernel"] = table["cuKernelGetFunction"] = {handleOfKernel};
  table["cudaMemcpyToSymbol"] = table["cudaMemcpyToSymbolAsync"] = {copyToSymbol, 0, kLaunch};
  table["cudaGetSymbolAddress"] = {exposeSymbol, 0, kLaunch};
  table["cudaGetDeviceProperties"] = table["cudaGetDeviceProperties_v2"] = {deviceProperties};
  table["cudaDeviceGetAttribute"] = {deviceAttribute};
}

}  // namespace smemlint::frontend
