#include <llvm/ADT/SmallVectorExtras.h>

#include "../lowering.h"
#include "models.h"

/// Models of the CUDA host functions that launch or configure a kernel. The runtime and driver APIs share
/// their layouts and enum values.
namespace smemlint::lower {
namespace {

using Result = CallHandler::Result;
using Extents = std::array<Value, 3>;

constexpr std::size_t kConfigurationOperands = 7;

/// Values of cudaLaunchAttributeID.
enum LaunchAttribute : std::uint8_t { kClusterDimension = 4, kPreferredClusterDimension = 11 };
/// The cudaLaunchAttributeID values that affect only caches, scheduling or grid order. 13 (device-updatable
/// node) is omitted, since such a node can get any grid and arguments.
constexpr std::array kInertLaunchAttributes{0, 1, 2, 3, 5, 6, 7, 8, 9, 10, 12, 14, 16, 17};

/// Values of cudaFuncAttribute.
enum FunctionAttribute : std::uint8_t { kDynamicSize = 8, kRequiredClusterWidth = 11 };
constexpr std::array kInertFunctionAttributes{9, 10, 14, 15};

/// Lowers a switch on an attribute id, and tracks whether any case matched.
class AttributeSwitch {
 public:
  AttributeSwitch(const HandledCall& call, Value id)
      : build_(call.build), id_(id), site_(call.site()), unhandled_(build_.boolean(true)) {}

  void handle(std::int64_t id, llvm::function_ref<void()> body) { build_.when(consume(id), site_, body); }

  /// The condition that the attribute is neither handled nor in `inert`.
  Value isLeftOver(ArrayRef<int> inert) {
    for (const int id : inert) consume(id);
    return unhandled_;
  }

  /// Records a gap in the analysis if the attribute is neither handled nor among the harmless ids in `inert`.
  void enterLeftOver(ArrayRef<int> inert) {
    build_.when(isLeftOver(inert), site_, [&] {
      build_.caveat(LedgerKind::UnfollowedLaunch, "an attribute of this call is not known or not modelled",
                    site_);
    });
  }

 private:
  Value consume(std::int64_t id) {
    const Value matches = build_.binary(Op::Eq, id_, build_.u32(id));
    unhandled_ = build_.binary(Op::And, unhandled_, build_.negate(matches));
    return matches;
  }

  ir::Builder& build_;
  Value id_;
  ir::SiteId site_;
  Value unhandled_;
};

Value wordAt(const HandledCall& call, Value address, std::int64_t offset) {
  return call.memory.load(call.build.offset(address, offset), call.file.ast.UnsignedIntTy, call.range);
}

Extents extentsAt(const HandledCall& call, Value address) {
  return {wordAt(call, address, 0), wordAt(call, address, 4), wordAt(call, address, 8)};
}

SmallVector<Value, 4> fieldsAt(const HandledCall& call, Value address, QualType type) {
  return call.memory.scalars({address, call.file.ast.getLValueReferenceType(type)}, call.range);
}

/// cudaLaunchKernel(kernel, grid, block, void** arguments, bytes, stream)
Result launchWithArray(const HandledCall& call) {
  if (!call.side.followsLaunches || call.args.size() < 5) return std::nullopt;
  SmallVector<Value, kConfigurationOperands> configuration;
  for (const unsigned i : {1, 2, 4})
    llvm::append_range(configuration, call.memory.scalars(call.args[i], call.range));
  call.launches.launchWithArray(call.args[0], configuration, call.args[3].value, call.range,
                                call.args[4].source);
  return callStatus(call);
}

/// cuLaunchKernel(function, the grid's and the block's six extents, bytes, stream, void** arguments)
Result launchByDriver(const HandledCall& call) {
  const auto configuration = llvm::map_to_vector(ArrayRef(call.args).slice(1, kConfigurationOperands),
                                                 std::mem_fn(&Call::Argument::value));
  call.launches.launchWithArray(call.args[0], configuration, call.args[9].value, call.range,
                                call.args[7].source);
  return callStatus(call);
}

struct LaunchAttributes {
  Extents cluster;
  Extents preferred;  ///< A cluster size that the device may use instead; 0 if none.
  Value allConsumed;
};

LaunchAttributes readAttributes(const HandledCall& call, Value attributes, Value count) {
  constexpr std::int64_t kAttributeBytes = 72;
  constexpr std::int64_t kValueOffset = 8;
  ir::Builder& build = call.build;
  const ir::SiteId site = call.site();
  const auto assign = [&](const Extents& targets, const Extents& sources) {
    for (const auto [target, source] : llvm::zip(targets, sources)) build.assign(target, source);
  };
  const auto startingAt = [&](std::int64_t extent) {
    Extents registers{};
    for (Value& each : registers)
      build.assign(each = build.program().newRegister(Type::U32), build.u32(extent));
    return registers;
  };
  const LaunchAttributes read{startingAt(1), startingAt(0), build.program().newRegister(Type::Bool)};
  build.assign(read.allConsumed, build.binary(Op::Le, count, build.u32(limits::kLaunchAttributes)));
  for (std::int64_t position = 0; position < limits::kLaunchAttributes; ++position) {
    build.when(build.binary(Op::Lt, build.u32(position), count), site, [&] {
      const Value value = build.offset(attributes, position * kAttributeBytes + kValueOffset);
      AttributeSwitch attribute(call, wordAt(call, attributes, position * kAttributeBytes));
      attribute.handle(kClusterDimension, [&] { assign(read.cluster, extentsAt(call, value)); });
      attribute.handle(kPreferredClusterDimension, [&] { assign(read.preferred, extentsAt(call, value)); });
      build.assign(read.allConsumed,
                   build.binary(Op::And, read.allConsumed,
                                build.negate(attribute.isLeftOver(kInertLaunchAttributes))));
    });
  }
  return read;
}

enum class KernelArgumentPassing : std::uint8_t { Listed, InArray };

/// cudaLaunchKernelEx(&configuration, kernel, arguments); the structure has grid, block, bytes, stream,
/// attributes and their number.
Result launchWithConfiguration(const HandledCall& call) {
  auto configuration = fieldsAt(call, call.args[0].value, call.args[0].type->getPointeeType());
  if (!call.side.followsLaunches || configuration.size() != kConfigurationOperands + 3) return std::nullopt;
  ir::Builder& build = call.build;
  const LaunchAttributes attributes =
      readAttributes(call, configuration[kConfigurationOperands + 1], configuration.back());
  const auto launchIn = [&](const Extents& cluster) {
    configuration.truncate(kConfigurationOperands);
    llvm::append_range(configuration, cluster);
    configuration.push_back(build.convert(Type::U32, attributes.allConsumed));
    if (static_cast<KernelArgumentPassing>(call.variant) == KernelArgumentPassing::Listed)
      call.launches.launch(call.args[1].value, configuration, ArrayRef(call.args).drop_front(2), call.range,
                           nullptr);
    else
      call.launches.launchWithArray(call.args[1], configuration, call.args[2].value, call.range, nullptr);
  };
  launchIn(attributes.cluster);
  Value differs = build.boolean(false);
  for (const auto [regular, preferred] : llvm::zip(attributes.cluster, attributes.preferred))
    differs = build.binary(Op::Or, differs, build.binary(Op::Lt, regular, preferred));
  build.when(differs, call.site(), [&] { launchIn(attributes.preferred); });
  return callStatus(call);
}

/// Lowers a graph's kernel node as a launch. The parameters are kernel, grid, block, bytes, arguments and an
/// argument buffer; the driver API adds a kernel handle, used if the kernel is null.
void launchNode(const HandledCall& call, Value parameters, QualType type) {
  constexpr std::size_t kHandle = kConfigurationOperands + 3;
  const auto fields = fieldsAt(call, parameters, type);
  ir::Builder& build = call.build;
  const Value kernel = fields.size() > kHandle
                           ? build.select(build.convert(Type::Bool, fields[0]), fields[0], fields[kHandle])
                           : fields[0];
  call.launches.launchWithArray({kernel, call.file.ast.VoidPtrTy},
                                ArrayRef(fields).slice(1, kConfigurationOperands),
                                fields[1 + kConfigurationOperands], call.range, nullptr);
}

Result setKernelNode(const HandledCall& call) {
  launchNode(call, call.args.back().value, call.args.back().type->getPointeeType());
  return callStatus(call);
}

/// The last argument points to the type of the node, which is 0 for a kernel, and a union of the parameters.
Result setAnyNode(const HandledCall& call) {
  const Call::Argument& node = call.args.back();
  const RecordDecl* record = node.type->getPointeeType()->getAsRecordDecl();
  if (record == nullptr) return std::nullopt;
  const auto* member = dyn_cast_or_null<IndirectFieldDecl>(
      record->lookup(&call.file.ast.Idents.get("kernel")).find_first<ValueDecl>());
  if (member == nullptr) return std::nullopt;
  ir::Builder& build = call.build;
  const auto offset = static_cast<std::int64_t>(call.file.ast.getFieldOffset(member) / 8);
  const ir::Scope branch = build.open(Op::If, call.site(), wordAt(call, node.value, 0));
  call.unknownCalls.callUnknown(call);
  build.otherwise(branch);
  launchNode(call, build.offset(node.value, offset), member->getType());
  build.close(branch);
  return callStatus(call);
}

/// cudaGraphKernelNodeSetAttribute(node, attribute, &value). Which kernel a node runs is not followed.
Result setNodeAttribute(const HandledCall& call) {
  AttributeSwitch(call, call.args[1].value).enterLeftOver(kInertLaunchAttributes);
  return callStatus(call);
}

Result copyNodeAttributes(const HandledCall& call) {
  call.build.caveat(LedgerKind::UnfollowedLaunch, "the attributes that this copies are not followed",
                    call.site());
  return callStatus(call);
}

/// Lowers cudaFuncSetAttribute and the like. `call.variant` is the kernel's position among the arguments.
Result setFunctionAttribute(const HandledCall& call) {
  const ArrayRef<Call::Argument> setting = ArrayRef(call.args).drop_front(call.variant == 0 ? 1 : 0);
  const Value kernel = call.args[call.variant].value;
  AttributeSwitch attribute(call, setting[0].value);
  attribute.handle(kDynamicSize, [&] {
    call.build.emit({.op = Op::OptIn, .site = call.site(), .args = {kernel, setting[1].value}});
  });
  for (unsigned axis = 0; axis < 3; ++axis)
    attribute.handle(kRequiredClusterWidth + axis, [&] {
      call.build.emit(
          {.op = Op::RequireCluster, .index = axis, .site = call.site(), .args = {kernel, setting[1].value}});
    });
  attribute.enterLeftOver(kInertFunctionAttributes);
  return callStatus(call);
}

/// cudaGetFuncBySymbol(&handle, kernel): the kernel's address serves as its handle.
Result handleOfKernel(const HandledCall& call) {
  call.memory.store(call.args[0].value, call.args[1].value, call.file.ast.VoidPtrTy, call.range);
  return callStatus(call);
}

}  // namespace

void addLaunchModels(ModelTable& table) {
  constexpr unsigned kLaunch = CallGraph::kLaunch;
  table["cudaLaunchKernel"] = table["cudaLaunchCooperativeKernel"] = {launchWithArray, 0, kLaunch};
  table["cuLaunchKernel"] = table["cuLaunchCooperativeKernel"] = {launchByDriver, 0, kLaunch};
  table["cudaLaunchKernelEx"] = {launchWithConfiguration, ir::mode(KernelArgumentPassing::Listed), kLaunch};
  table["cudaLaunchKernelExC"] = table["cuLaunchKernelEx"] = {
      launchWithConfiguration, ir::mode(KernelArgumentPassing::InArray), kLaunch};
  for (const std::string api : {"cuda", "cu"}) {
    for (const char* name :
         {"GraphAddKernelNode", "GraphKernelNodeSetParams", "GraphExecKernelNodeSetParams"})
      table[api + name] = {setKernelNode, 0, kLaunch};
    for (const char* name : {"GraphAddNode", "GraphNodeSetParams", "GraphExecNodeSetParams"})
      table[api + name] = {setAnyNode, 0, kLaunch};
    table[api + "GraphKernelNodeSetAttribute"] = {setNodeAttribute, 0, kLaunch};
    table[api + "GraphKernelNodeCopyAttributes"] = {copyNodeAttributes, 0, kLaunch};
    table[api + "FuncSetAttribute"] = {setFunctionAttribute, 0, kLaunch};
  }
  table["cudaKernelSetAttributeForDevice"] = {setFunctionAttribute, 0, kLaunch};
  table["cuKernelSetAttribute"] = {setFunctionAttribute, 2, kLaunch};
  table["cudaGetFuncBySymbol"] = table["cudaGetKernel"] = table["cuKernelGetFunction"] = {handleOfKernel};
}

}  // namespace smemlint::lower
