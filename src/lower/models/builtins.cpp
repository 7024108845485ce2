#include <fmt/format.h>

#include <array>
#include "../lowering.h"
#include "models.h"
#include "smemlint/ptx/cluster.h"
#include "smemlint/ptx/warps.h"

namespace smemlint::lower {
namespace {

using ir::Op;
using ir::Type;
using ir::Value;
using Result = Model::Result;

Value resultOf(Lowering& lowering, const Call& call, Value value) {
  return lowering.build.convert(lowering.file.types.scalar(call.resultType), value);
}

Result nothing(Lowering& lowering, const Call& /*call*/, const Model& /*model*/) {
  return lowering.build.u32(0);
}

Result firstArgument(Lowering& /*lowering*/, const Call& call, const Model& /*model*/) {
  return call.args.size() == 1 || !call.resultType->isVoidType() ? Result(call.args[0].value) : std::nullopt;
}

Result cast(Lowering& /*lowering*/, const Call& call, const Model& /*model*/) {
  // std::move is also an algorithm.
  return call.args.size() == 1 ? Result(call.args[0].value) : std::nullopt;
}

Result assume(Lowering& lowering, const Call& call, const Model& /*model*/) {
  lowering.build.assume(call.args[0].value, lowering.site(call.range));
  return ir::kNoValue;
}

Result abort(Lowering& lowering, const Call& call, const Model& /*model*/) {
  lowering.build.emit({.op = Op::Abort, .site = lowering.site(call.range)});
  return ir::kNoValue;
}

Result specialRegister(Lowering& lowering, const Call& call, const Model& model) {
  // The site tells the user's own use of a second axis from a library's.
  return lowering.build.compute(
      {.op = Op::Builtin,
       .type = Type::U32,
       .mode = ir::mode(model.variant / 3),
       .index = model.variant % 3,
       .site = model.variant < 6 && model.variant % 3 != 0 ? lowering.site(call.range) : 0});
}

Result laneId(Lowering& lowering, const Call& /*call*/, const Model& /*model*/) {
  return lowering.build.lane();
}

Result barrier(Lowering& lowering, const Call& call, const Model& model) {
  ir::Instr instr{.op = Op::Barrier, .mode = ir::mode(model.variant), .site = lowering.site(call.range)};
  if (instr.as<ir::Vote>() == ir::Vote::None) {
    lowering.build.emit(std::move(instr));
    return lowering.build.u32(0);
  }
  instr.args = {lowering.build.convert(Type::Bool, call.args[0].value)};
  return lowering.build.compute(std::move(instr));
}

Result namedBarrier(Lowering& lowering, const Call& call, const Model& /*model*/) {
  ptx::emitNamedBarrier(lowering.build, {.id = call.args[0].value, .count = call.args[1].value},
                        lowering.site(call.range));
  return ir::kNoValue;
}

/// Number 0 is that of __syncthreads(). Any other also waits for the whole block.
Result numberedBarrier(Lowering& lowering, const Call& call, const Model& model) {
  if (lowering.build.constantOf(call.args[0].value) == 0) return barrier(lowering, call, model);
  ptx::emitNamedBarrier(lowering.build,
                        {.id = call.args[0].value, .aligned = call.callee->getName() == "__nvvm_bar_sync"},
                        lowering.site(call.range));
  return ir::kNoValue;
}

/// An exchange or a compare-and-swap of 16 bytes. Which value it leaves there is not followed.
Value wideAtomic(Lowering& lowering, const Call& call) {
  ir::Builder& build = lowering.build;
  const ir::SiteId site = lowering.site(call.range, {.bytes = 16, .align = 16});
  const std::array key{build.u32(site), build.builtin(ir::Builtin::ThreadRank)};
  for (const std::uint32_t offset : {0, 8}) {
    build.emit({.op = Op::Atomic,
                .type = Type::U64,
                .mode = ir::mode(ir::AtomicKind::Exchange),
                .index = offset,
                .site = site,
                .args = {build.offset(call.args[0].value, offset),
                         build.unknown(Type::U64, ir::UnknownKind::Data, "an atomic", key)}});
  }
  return lowering.memory.unknownResult(call, ir::UnknownKind::Data, "an atomic", key);
}

Result atomic(Lowering& lowering, const Call& call, const Model& model) {
  ir::Builder& build = lowering.build;
  const clang::QualType object = call.args[0].type->getPointeeType();
  if (lowering.file.types.size(object) == 16) return wideAtomic(lowering, call);
  const bool scalar = Types::isScalar(object);
  const Type type =
      scalar ? lowering.file.types.scalar(object) : ir::unsignedOfSize(lowering.file.types.size(object));
  ir::Instr instr{.op = Op::Atomic,
                  .type = type,
                  .mode = ir::mode(model.variant),
                  .reach = call.callee->getName().ends_with("_block") ? ir::Reach::Block : ir::Reach::Device,
                  .site = lowering.site(call.range, {.bytes = sizeOf(type), .align = sizeOf(type)}),
                  .args = {call.args[0].value}};
  for (const Call::Argument& operand : llvm::drop_begin(call.args))
    instr.args.push_back(build.convert(type, lowering.memory.scalars(operand, call.range).front()));
  const Value old = build.compute(std::move(instr));
  return scalar ? old : lowering.memory.unknownResult(call, ir::UnknownKind::Data, "an atomic", old);
}

/// memcpy and memset, in the largest pieces that the size allows.
Result fillBytes(Lowering& lowering, const Call& call, const Model& model) {
  constexpr std::int64_t kMaxUnrolled = 64;
  ir::Builder& build = lowering.build;
  const bool copies = model.variant != 0;
  const auto known = build.constantOf(call.args[2].value);
  const std::int64_t step = known ? std::min<std::int64_t>(*known & -*known, 4) : 1;
  const Type type = ir::unsignedOfSize(step);
  const ir::SiteId site = lowering.site(call.range, {.bytes = static_cast<std::uint32_t>(step)});
  const auto move = [&](Value offset) {
    const Value piece =
        copies ? build.compute({.op = Op::Load,
                                .type = type,
                                .site = site,
                                .args = {build.binary(Op::Add, call.args[1].value, offset)}})
               : build.binary(Op::Mul, build.convert(type, build.convert(Type::U8, call.args[1].value)),
                              0x01010101, type);
    build.emit({.op = Op::Store,
                .type = type,
                .site = site,
                .args = {build.binary(Op::Add, call.args[0].value, offset), piece}});
  };
  if (known && *known <= kMaxUnrolled) {
    for (std::int64_t offset = 0; offset < *known; offset += step) move(build.constant(Type::I64, offset));
  } else {
    build.forEach(call.args[2].value, step, move);
  }
  return call.args[0].value;
}

Result toSharedWindow(Lowering& lowering, const Call& call, const Model& /*model*/) {
  return resultOf(lowering, call, lowering.build.convert(Type::U32, call.args[0].value));
}

Result fromSharedWindow(Lowering& lowering, const Call& call, const Model& /*model*/) {
  return lowering.build.fromSharedWindow(call.args[0].value);
}

Result isInSpace(Lowering& lowering, const Call& call, const Model& model) {
  const auto space = static_cast<ir::StateSpace>(model.variant);
  return resultOf(lowering, call, lowering.build.isIn(space, call.args[0].value));
}

Result isInOwnBlock(Lowering& lowering, const Call& call, const Model& /*model*/) {
  return resultOf(lowering, call, ptx::cluster::isInOwnBlock(lowering.build, call.args[0].value));
}

/// Reads of textures and surfaces are data.
Result fetch(Lowering& lowering, const Call& call, const Model& /*model*/) {
  llvm::SmallVector<Value> operands;
  for (const Call::Argument& argument : call.args) {
    if (argument.type->isArithmeticType()) operands.push_back(argument.value);
  }
  if (call.resultType->isVoidType() && call.args[0].type->isPointerType())
    lowering.memory.fillUnknown(call.args[0].value, call.args[0].type->getPointeeType(), call.range,
                                ir::UnknownKind::Data, "a texture", operands);
  return lowering.memory.unknownResult(call, ir::UnknownKind::Data, "a texture", operands);
}

Result cachedLoad(Lowering& lowering, const Call& call, const Model& /*model*/) {
  if (Types::isScalar(call.resultType))
    return lowering.memory.load(call.args[0].value, call.resultType, call.range);
  lowering.memory.copy(call.destination, call.args[0].value, call.resultType, call.range, call.range);
  return ir::kNoValue;
}

Result uncachedLoad(Lowering& lowering, const Call& call, const Model& model) {
  std::vector<ir::Site>& sites = lowering.build.program().sites;
  const std::size_t known = sites.size();
  const Result loaded = cachedLoad(lowering, call, model);
  for (ir::Site& site : llvm::drop_begin(sites, known)) site.uncached = true;
  return loaded;
}

/// A clock, or fresh memory: no two threads need agree on it.
Result ownValue(Lowering& lowering, const Call& call, const Model& /*model*/) {
  if (!lowering.side.hasThreads) return std::nullopt;
  ir::Builder& build = lowering.build;
  return lowering.memory.unknownResult(
      call, ir::UnknownKind::Data, call.callee->getName(),
      {build.u32(lowering.site(call.range)), build.builtin(ir::Builtin::ThreadRank)});
}

/// Of each string, it reads at least the first character.
Result print(Lowering& lowering, const Call& call, const Model& /*model*/) {
  for (const Call::Argument& argument : call.args) {
    if (lowering.side.hasThreads && argument.type->isPointerType() &&
        argument.type->getPointeeType()->isCharType() &&
        lowering.build.program().addressIn(argument.value).space != ir::Space::Variable) {
      lowering.build.emit({.op = Op::Touch,
                           .mode = ir::mode(ir::TouchKind::Read),
                           .site = lowering.site(call.range, {.bytes = 1, .align = 1}),
                           .args = {argument.value, lowering.build.u32(1)}});
    }
  }
  return lowering.memory.unknownResult(
      call, lowering.side.unknownsAreInputs ? ir::UnknownKind::Choice : ir::UnknownKind::Data, "printf",
      {lowering.build.u32(lowering.site(call.range))});
}

Result fence(Lowering& lowering, const Call& call, const Model& model) {
  lowering.build.emit(
      {.op = Op::Fence, .reach = static_cast<ir::Reach>(model.variant), .site = lowering.site(call.range)});
  return ir::kNoValue;
}

void add(ModelTable& table, std::initializer_list<llvm::StringRef> names, Model model) {
  for (const llvm::StringRef name : names) table[name] = model;
}

void addRegisters(ModelTable& table) {
  constexpr std::array<std::pair<const char*, const char*>, 4> kRegisters{
      {{"threadIdx", "tid"}, {"blockIdx", "ctaid"}, {"blockDim", "ntid"}, {"gridDim", "nctaid"}}};
  for (unsigned i = 0; i < kRegisters.size() * 3; ++i) {
    const auto [variable, ptx] = kRegisters.at(i / 3);
    table[fmt::format("__cuda_builtin_{}_t::__fetch_builtin_{}", variable, "xyz"[i % 3])] = {specialRegister,
                                                                                             i};
    table[fmt::format("__nvvm_read_ptx_sreg_{}_{}", ptx, "xyz"[i % 3])] = {specialRegister, i};
  }
  table["__nvvm_read_ptx_sreg_laneid"] = {laneId};
}

void addSynchronisation(ModelTable& table) {
  constexpr unsigned kBarrier = CallGraph::kBarrier;
  table["__syncthreads"] = {barrier, ir::mode(ir::Vote::None), kBarrier};
  table["__syncthreads_count"] = {barrier, ir::mode(ir::Vote::Count), kBarrier};
  table["__syncthreads_and"] = {barrier, ir::mode(ir::Vote::All), kBarrier};
  table["__syncthreads_or"] = {barrier, ir::mode(ir::Vote::Any), kBarrier};
  add(table, {"__nvvm_barrier_sync_cnt", "__barrier_sync_count"}, {namedBarrier, 0, kBarrier});
  add(table, {"__nvvm_bar_sync", "__nvvm_barrier_sync", "__barrier_sync"}, {numberedBarrier, 0, kBarrier});
  add(table, {"__nvvm_membar_gl", "__nvvm_membar_sys", "__atomic_thread_fence"},
      {fence, ir::mode(ir::Reach::Device)});
  table["__nvvm_fence_sc_cluster"] = {fence, ir::mode(ir::Reach::Cluster)};
  table["__nvvm_membar_cta"] = {fence, ir::mode(ir::Reach::Block)};
}

void addAtomics(ModelTable& table) {
  using enum ir::AtomicKind;
  for (const auto& [name, kind] : {std::pair{"Add", Add},
                                   {"Sub", Sub},
                                   {"Exch", Exchange},
                                   {"Min", Min},
                                   {"Max", Max},
                                   {"And", And},
                                   {"Or", Or},
                                   {"Xor", Xor},
                                   {"Inc", Inc},
                                   {"Dec", Dec},
                                   {"CAS", Cas}}) {
    for (const char* scope : {"", "_block", "_system"})
      table[fmt::format("atomic{}{}", name, scope)] = {atomic, ir::mode(kind)};
  }
  table["__smemlint_atomic_add"] = {atomic, ir::mode(Add)};
}

}  // namespace

void addBuiltinModels(ModelTable& table) {
  addRegisters(table);
  addSynchronisation(table);
  addAtomics(table);
  add(table, {"free", "prefetch", "__nanosleep", "constant_p", "is_constant_evaluated"}, {nothing});
  add(table,
      {"expect", "assume_aligned", "launder", "__cvta_generic_to_global", "__cvta_global_to_generic",
       "__nv_associate_access_property"},
      {firstArgument});
  add(table, {"move", "forward", "addressof", "__addressof", "as_const", "move_if_noexcept"}, {cast});
  add(table, {"malloc", "clock", "clock64", "__nvvm_read_ptx_sreg_clock", "__nvvm_read_ptx_sreg_clock64"},
      {ownValue});
  add(table, {"printf", "vprintf"}, {print});
  table["__ldg"] = {cachedLoad};
  add(table, {"__ldcg", "__ldcv"}, {uncachedLoad});
  table["assume"] = {assume};
  add(table, {"__assert_fail", "__assertfail", "__trap", "trap", "unreachable"}, {abort});
  add(table, {"memcpy", "memmove"}, {fillBytes, 1});
  table["memset"] = {fillBytes, 0};
  add(table, {"__cvta_generic_to_shared", "__nvvm_get_smem_pointer"}, {toSharedWindow});
  table["__cvta_shared_to_generic"] = {fromSharedWindow};
  add(table, {"__isShared", "__isCtaShared", "__nvvm_isspacep_shared"}, {isInOwnBlock});
  add(table, {"__isClusterShared", "__nvvm_isspacep_shared_cluster"},
      {isInSpace, ir::mode(ir::StateSpace::Shared)});
  add(table, {"__isGlobal", "__nvvm_isspacep_global"}, {isInSpace, ir::mode(ir::StateSpace::Global)});
  add(table, {"__isLocal", "__nvvm_isspacep_local"}, {isInSpace, ir::mode(ir::StateSpace::Local)});
  add(table,
      {"tex1Dfetch", "tex1D", "tex2D", "tex3D", "tex1DLayered", "tex2DLayered", "tex2DLod", "texCubemap",
       "surf1Dread", "surf2Dread", "surf3Dread", "surf1Dwrite", "surf2Dwrite", "surf3Dwrite"},
      {fetch});
}

}  // namespace smemlint::lower
