#include <llvm/ADT/SmallVectorExtras.h>

#include "../lowering.h"
#include "models.h"
#include "smemlint/ir/limits.h"

/// The host functions of CUDA that launch a kernel or prepare its launch. The runtime's API and the driver's
/// agree in their layouts and their numbers.
namespace smemlint::lower {
namespace {

using namespace clang;
using ir::Op;
using ir::Value;
using Result = Model::Result;
using Extents = std::array<Value, 3>;

constexpr std::size_t kConfigurationOperands = 7;

/// Of cudaLaunchAttributeID.
enum LaunchAttribute : std::uint8_t { kClusterDimension = 4, kPreferredClusterDimension = 11 };
/// Those that bear only on caches, on scheduling or on the order between grids. A node that the device may
/// update, 13, can come to have any grid and any arguments.
constexpr std::array kInertLaunchAttributes{0, 1, 2, 3, 5, 6, 7, 8, 9, 10, 12, 14, 16, 17};

/// Of cudaFuncAttribute.
enum FunctionAttribute : std::uint8_t { kDynamicSize = 8, kRequiredClusterWidth = 11 };
constexpr std::array kInertFunctionAttributes{9, 10, 14, 15};

/// Lowers what each attribute does, and keeps track of whether it has been consumed.
class AttributeSwitch {
 public:
  AttributeSwitch(Lowering& lowering, Value id, SourceRange range)
      : build_(lowering.build), id_(id), site_(lowering.site(range)), unhandled_(build_.boolean(true)) {}

  void handle(std::int64_t id, llvm::function_ref<void()> body) { build_.when(consume(id), site_, body); }

  /// Whether it is neither handled nor inert.
  Value isLeftOver(ArrayRef<int> inert) {
    for (const int id : inert) consume(id);
    return unhandled_;
  }

  /// For an attribute that belongs to no one launch.
  void enterLeftOver(ArrayRef<int> inert) {
    build_.when(isLeftOver(inert), site_, [&] {
      build_.caveat(ir::LedgerKind::UnfollowedLaunch,
                    "an attribute of this call is not known or not modelled", site_);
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

Value wordAt(Lowering& lowering, Value address, std::int64_t offset, SourceRange range) {
  return lowering.memory.load(lowering.build.offset(address, offset), lowering.file.ast.UnsignedIntTy, range);
}

Extents extentsAt(Lowering& lowering, Value address, SourceRange range) {
  return {wordAt(lowering, address, 0, range), wordAt(lowering, address, 4, range),
          wordAt(lowering, address, 8, range)};
}

/// The scalars of the structure at an address.
SmallVector<Value, 4> fieldsAt(Lowering& lowering, Value address, QualType type, SourceRange range) {
  return lowering.memory.scalars({address, lowering.file.ast.getLValueReferenceType(type)}, range);
}

/// cudaLaunchKernel(kernel, grid, block, void** arguments, bytes, stream)
Result launchWithArray(Lowering& lowering, const Call& call, const Model& /*model*/) {
  if (!lowering.side.followsLaunches || call.args.size() < 5) return std::nullopt;
  SmallVector<Value, kConfigurationOperands> configuration;
  for (const unsigned i : {1, 2, 4})
    llvm::append_range(configuration, lowering.memory.scalars(call.args[i], call.range));
  lowering.launches.launchWithArray(call.args[0], configuration, call.args[3].value, call.range,
                                    call.args[4].source);
  return callStatus(lowering, call);
}

/// cuLaunchKernel(function, the grid's and the block's six extents, bytes, stream, void** arguments)
Result launchByDriver(Lowering& lowering, const Call& call, const Model& /*model*/) {
  const auto configuration = llvm::map_to_vector(ArrayRef(call.args).slice(1, kConfigurationOperands),
                                                 std::mem_fn(&Call::Argument::value));
  lowering.launches.launchWithArray(call.args[0], configuration, call.args[9].value, call.range,
                                    call.args[7].source);
  return callStatus(lowering, call);
}

struct Attributes {
  Extents cluster;
  Extents preferred;  ///< The device may form these instead. They are 0 if there are none.
  Value allConsumed;
};

/// Reads a list of cudaLaunchAttribute.
Attributes readAttributes(Lowering& lowering, Value attributes, Value count, SourceRange range) {
  constexpr std::int64_t kAttributeBytes = 72;
  constexpr std::int64_t kValueOffset = 8;
  ir::Builder& build = lowering.build;
  const ir::SiteId site = lowering.site(range);
  const auto assign = [&](const Extents& targets, const Extents& sources) {
    for (const auto [target, source] : llvm::zip(targets, sources)) build.assign(target, source);
  };
  const auto startingAt = [&](std::int64_t extent) {
    Extents registers{};
    for (Value& each : registers)
      build.assign(each = build.program().newRegister(ir::Type::U32), build.u32(extent));
    return registers;
  };
  const Attributes read{startingAt(1), startingAt(0), build.program().newRegister(ir::Type::Bool)};
  build.assign(read.allConsumed, build.binary(Op::Le, count, build.u32(limits::kLaunchAttributes)));
  for (std::int64_t position = 0; position < limits::kLaunchAttributes; ++position) {
    build.when(build.binary(Op::Lt, build.u32(position), count), site, [&] {
      const Value value = build.offset(attributes, position * kAttributeBytes + kValueOffset);
      AttributeSwitch attribute(lowering, wordAt(lowering, attributes, position * kAttributeBytes, range),
                                range);
      attribute.handle(kClusterDimension, [&] { assign(read.cluster, extentsAt(lowering, value, range)); });
      attribute.handle(kPreferredClusterDimension,
                       [&] { assign(read.preferred, extentsAt(lowering, value, range)); });
      build.assign(read.allConsumed,
                   build.binary(Op::And, read.allConsumed,
                                build.negate(attribute.isLeftOver(kInertLaunchAttributes))));
    });
  }
  return read;
}

enum class Arguments : std::uint8_t { Listed, InArray };

/// cudaLaunchKernelEx(&configuration, kernel, arguments); the structure has grid, block, bytes, stream,
/// attributes and their number.
Result launchWithConfiguration(Lowering& lowering, const Call& call, const Model& model) {
  auto configuration =
      fieldsAt(lowering, call.args[0].value, call.args[0].type->getPointeeType(), call.range);
  if (!lowering.side.followsLaunches || configuration.size() != kConfigurationOperands + 3)
    return std::nullopt;
  ir::Builder& build = lowering.build;
  const Attributes attributes =
      readAttributes(lowering, configuration[kConfigurationOperands + 1], configuration.back(), call.range);
  const auto launchIn = [&](const Extents& cluster) {
    configuration.truncate(kConfigurationOperands);
    llvm::append_range(configuration, cluster);
    configuration.push_back(build.convert(ir::Type::U32, attributes.allConsumed));
    if (static_cast<Arguments>(model.variant) == Arguments::Listed)
      lowering.launches.launch(call.args[1].value, configuration, ArrayRef(call.args).drop_front(2),
                               call.range, nullptr);
    else
      lowering.launches.launchWithArray(call.args[1], configuration, call.args[2].value, call.range, nullptr);
  };
  launchIn(attributes.cluster);
  Value differs = build.boolean(false);
  for (const auto [regular, preferred] : llvm::zip(attributes.cluster, attributes.preferred))
    differs = build.binary(Op::Or, differs, build.binary(Op::Lt, regular, preferred));
  build.when(differs, lowering.site(call.range), [&] { launchIn(attributes.preferred); });
  return callStatus(lowering, call);
}

/// A graph's node is taken to run. The structure has kernel, grid, block, bytes, arguments and a buffer of
/// them. The driver's then has a handle of the kernel, for when the first is null.
void launchNode(Lowering& lowering, Value parameters, QualType type, SourceRange range) {
  constexpr std::size_t kHandle = kConfigurationOperands + 3;
  const auto fields = fieldsAt(lowering, parameters, type, range);
  ir::Builder& build = lowering.build;
  const Value kernel = fields.size() > kHandle ? build.select(build.convert(ir::Type::Bool, fields[0]),
                                                              fields[0], fields[kHandle])
                                               : fields[0];
  lowering.launches.launchWithArray({kernel, lowering.file.ast.VoidPtrTy},
                                    ArrayRef(fields).slice(1, kConfigurationOperands),
                                    fields[1 + kConfigurationOperands], range, nullptr);
}

Result setKernelNode(Lowering& lowering, const Call& call, const Model& /*model*/) {
  launchNode(lowering, call.args.back().value, call.args.back().type->getPointeeType(), call.range);
  return callStatus(lowering, call);
}

/// The last argument points to the type of the node, which is 0 for a kernel, and a union of the parameters.
Result setAnyNode(Lowering& lowering, const Call& call, const Model& /*model*/) {
  const Call::Argument& node = call.args.back();
  const RecordDecl* record = node.type->getPointeeType()->getAsRecordDecl();
  if (record == nullptr) return std::nullopt;
  const auto* member = dyn_cast_or_null<IndirectFieldDecl>(
      record->lookup(&lowering.file.ast.Idents.get("kernel")).find_first<ValueDecl>());
  if (member == nullptr) return std::nullopt;
  ir::Builder& build = lowering.build;
  const auto offset = static_cast<std::int64_t>(lowering.file.ast.getFieldOffset(member) / 8);
  const ir::Scope branch =
      build.open(Op::If, lowering.site(call.range), wordAt(lowering, node.value, 0, call.range));
  lowering.unknownCalls.callUnknown(call);
  build.otherwise(branch);
  launchNode(lowering, build.offset(node.value, offset), member->getType(), call.range);
  build.close(branch);
  return callStatus(lowering, call);
}

/// cudaGraphKernelNodeSetAttribute(node, attribute, &value). Which kernel a node runs is not followed.
Result setNodeAttribute(Lowering& lowering, const Call& call, const Model& /*model*/) {
  AttributeSwitch(lowering, call.args[1].value, call.range).enterLeftOver(kInertLaunchAttributes);
  return callStatus(lowering, call);
}

Result copyNodeAttributes(Lowering& lowering, const Call& call, const Model& /*model*/) {
  lowering.build.caveat(ir::LedgerKind::UnfollowedLaunch, "the attributes that this copies are not followed",
                        lowering.site(call.range));
  return callStatus(lowering, call);
}

/// The variant is the position of the kernel. The attribute and its value are the first of the others.
Result setFunctionAttribute(Lowering& lowering, const Call& call, const Model& model) {
  const ArrayRef<Call::Argument> setting = ArrayRef(call.args).drop_front(model.variant == 0 ? 1 : 0);
  const Value kernel = call.args[model.variant].value;
  AttributeSwitch attribute(lowering, setting[0].value, call.range);
  attribute.handle(kDynamicSize, [&] {
    lowering.build.emit(
        {.op = Op::OptIn, .site = lowering.site(call.range), .args = {kernel, setting[1].value}});
  });
  for (unsigned axis = 0; axis < 3; ++axis)
    attribute.handle(kRequiredClusterWidth + axis, [&] {
      lowering.build.emit({.op = Op::RequireCluster,
                           .index = axis,
                           .site = lowering.site(call.range),
                           .args = {kernel, setting[1].value}});
    });
  attribute.enterLeftOver(kInertFunctionAttributes);
  return callStatus(lowering, call);
}

/// cudaGetFuncBySymbol(&handle, kernel): the kernel's address serves as its handle.
Result handleOfKernel(Lowering& lowering, const Call& call, const Model& /*model*/) {
  lowering.memory.store(call.args[0].value, call.args[1].value, lowering.file.ast.VoidPtrTy, call.range);
  return callStatus(lowering, call);
}

}  // namespace

void addLaunchModels(ModelTable& table) {
  constexpr unsigned kLaunch = CallGraph::kLaunch;
  table["cudaLaunchKernel"] = table["cudaLaunchCooperativeKernel"] = {launchWithArray, 0, kLaunch};
  table["cuLaunchKernel"] = table["cuLaunchCooperativeKernel"] = {launchByDriver, 0, kLaunch};
  table["cudaLaunchKernelEx"] = {launchWithConfiguration, ir::mode(Arguments::Listed), kLaunch};
  table["cudaLaunchKernelExC"] =
      table["cuLaunchKernelEx"] = {launchWithConfiguration, ir::mode(Arguments::InArray), kLaunch};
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
