#include "../lowering.h"
#include "models.h"
#include "smemlint/ptx/cluster.h"
#include "smemlint/ptx/warps.h"

namespace smemlint::lower {
namespace {

using Result = CallHandler::Result;

Result nothing(const HandledCall& call) { return call.build.u32(0); }

Result firstArgument(const HandledCall& call) {
  return call.args.size() == 1 || !call.resultType->isVoidType() ? Result(call.args[0].value) : std::nullopt;
}

Result cast(const HandledCall& call) {
  // Only the one-argument std::move is a cast; the other is the range algorithm.
  return call.args.size() == 1 ? Result(call.args[0].value) : std::nullopt;
}

Result assume(const HandledCall& call) {
  call.build.assume(call.args[0].value, call.site());
  return kNoValue;
}

Result abort(const HandledCall& call) {
  call.build.emit({.op = Op::Abort, .site = call.site()});
  return kNoValue;
}

/// The result of something that PyTorch's stand-ins lack. On the device, that may be a barrier too.
Result lostValue(const HandledCall& call) {
  call.memory.opaque(
      ir::OpaqueKind::Anything,
      "it uses a part of PyTorch that has no stand-in; activate an environment that has PyTorch", call.range);
  // A run can take a branch either way, but must not rest a finding on a made-up size.
  return call.memory.unknownResult(
      call, call.resultType->isBooleanType() ? UnknownKind::Input : UnknownKind::Lost, "a value from PyTorch",
      {call.build.u32(std::ssize(call.build.program().code))});
}

Result specialRegister(const HandledCall& call) {
  // Record where .y and .z are read, to tell the user's reads from a library's.
  return call.build.compute({.op = Op::Builtin,
                             .type = Type::U32,
                             .mode = ir::mode(call.variant / 3),
                             .index = call.variant % 3,
                             .site = call.variant < 6 && call.variant % 3 != 0 ? call.site() : 0});
}

Result laneId(const HandledCall& call) { return call.build.lane(); }

Result barrier(const HandledCall& call) {
  ir::Instr instr{.op = Op::Barrier, .mode = ir::mode(call.variant), .site = call.site()};
  if (instr.as<ir::Vote>() == ir::Vote::None) {
    call.build.emit(std::move(instr));
    return call.build.u32(0);
  }
  instr.args = {call.build.convert(Type::Bool, call.args[0].value)};
  return call.build.compute(std::move(instr));
}

Result namedBarrier(const HandledCall& call) {
  ptx::emitNamedBarrier(call.build, {.id = call.args[0].value, .count = call.args[1].value}, call.site());
  return kNoValue;
}

/// Barrier 0 is __syncthreads(). Other numbers also wait for the whole block.
Result numberedBarrier(const HandledCall& call) {
  if (call.build.constantOf(call.args[0].value) == 0) return barrier(call);
  ptx::emitNamedBarrier(call.build,
                        {.id = call.args[0].value, .aligned = call.callee->getName() == "__nvvm_bar_sync"},
                        call.site());
  return kNoValue;
}

/// A 16-byte exchange or compare-and-swap. The stored value is unknown.
Value wideAtomic(const HandledCall& call) {
  ir::Builder& build = call.build;
  const ir::SiteId site = call.site({.bytes = 16, .align = 16});
  const std::array key{build.u32(site), build.builtin(ir::Builtin::ThreadRank)};
  for (const std::uint32_t offset : {0, 8}) {
    build.emit({.op = Op::Atomic,
                .type = Type::U64,
                .mode = ir::mode(ir::AtomicKind::Exchange),
                .index = offset,
                .site = site,
                .args = {build.offset(call.args[0].value, offset),
                         build.unknown(Type::U64, UnknownKind::Data, "an atomic", key)}});
  }
  return call.memory.unknownResult(call, UnknownKind::Data, "an atomic", key);
}

Result atomic(const HandledCall& call) {
  ir::Builder& build = call.build;
  const QualType object = call.args[0].type->getPointeeType();
  if (call.file.types.size(object) == 16) return wideAtomic(call);
  const bool scalar = TypeLowering::isScalar(object);
  const Type type =
      scalar ? call.file.types.scalar(object) : ir::unsignedOfSize(call.file.types.size(object));
  ir::Instr instr{
      .op = Op::Atomic,
      .type = type,
      .mode = ir::mode(call.variant),
      .reach = call.callee->getName().ends_with("_block") ? ir::MemoryScope::Block : ir::MemoryScope::Device,
      .site = call.site({.bytes = sizeOf(type), .align = sizeOf(type)}),
      .args = {call.args[0].value}};
  for (const Call::Argument& operand : llvm::drop_begin(call.args))
    instr.args.push_back(build.convert(type, call.memory.scalars(operand, call.range).front()));
  const Value old = build.compute(std::move(instr));
  return scalar ? old : call.memory.unknownResult(call, UnknownKind::Data, "an atomic", old);
}

/// memcpy and memset, in the largest pieces that the size allows.
Result fillBytes(const HandledCall& call) {
  constexpr std::int64_t kMaxUnrolled = 64;
  ir::Builder& build = call.build;
  const bool copies = call.variant != 0;
  const auto known = build.constantOf(call.args[2].value);
  const std::int64_t step = known ? std::min<std::int64_t>(*known & -*known, 4) : 1;
  const Type type = ir::unsignedOfSize(step);
  const ir::SiteId site = call.site({.bytes = static_cast<std::uint32_t>(step)});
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

Result toSharedWindow(const HandledCall& call) {
  return call.asResult(call.build.convert(Type::U32, call.args[0].value));
}

Result fromSharedWindow(const HandledCall& call) { return call.build.fromSharedWindow(call.args[0].value); }

Result isInSpace(const HandledCall& call) {
  const auto space = static_cast<ir::StateSpace>(call.variant);
  return call.asResult(call.build.isIn(space, call.args[0].value));
}

Result isInOwnBlock(const HandledCall& call) {
  return call.asResult(ptx::cluster::isInOwnBlock(call.build, call.args[0].value));
}

/// A texture or surface access. The value read is unknown data.
Result fetch(const HandledCall& call) {
  SmallVector<Value> operands;
  for (const Call::Argument& argument : call.args) {
    if (argument.type->isArithmeticType()) operands.push_back(argument.value);
  }
  if (call.resultType->isVoidType() && call.args[0].type->isPointerType())
    call.memory.fillUnknown(call.args[0].value, call.args[0].type->getPointeeType(), call.range,
                            UnknownKind::Data, "a texture", operands);
  return call.memory.unknownResult(call, UnknownKind::Data, "a texture", operands);
}

Result cachedLoad(const HandledCall& call) {
  if (TypeLowering::isScalar(call.resultType))
    return call.memory.load(call.args[0].value, call.resultType, call.range);
  call.memory.copy(call.destination, call.args[0].value, call.resultType, call.range, call.range);
  return kNoValue;
}

Result uncachedLoad(const HandledCall& call) {
  std::vector<ir::Site>& sites = call.build.program().sites;
  const std::size_t known = sites.size();
  const Result loaded = cachedLoad(call);
  for (ir::Site& site : llvm::drop_begin(sites, known)) site.uncached = true;
  return loaded;
}

/// Lowers a clock read or an allocation to an unknown value that may differ in every thread.
Result ownValue(const HandledCall& call) {
  if (!call.side.hasThreads) return std::nullopt;
  ir::Builder& build = call.build;
  return call.memory.unknownResult(call, static_cast<UnknownKind>(call.variant), call.callee->getName(),
                                   {build.u32(call.site()), build.builtin(ir::Builtin::ThreadRank)});
}

/// printf reads at least the first character of each string argument.
Result print(const HandledCall& call) {
  for (const Call::Argument& argument : call.args) {
    if (call.side.hasThreads && argument.type->isPointerType() &&
        argument.type->getPointeeType()->isCharType() &&
        call.build.program().addressIn(argument.value).space != ir::Space::Variable) {
      call.build.emit({.op = Op::Touch,
                       .mode = ir::mode(ir::TouchKind::Read),
                       .site = call.site({.bytes = 1, .align = 1}),
                       .args = {argument.value, call.build.u32(1)}});
    }
  }
  return call.memory.unknownResult(call,
                                   call.side.unknownsAreInputs ? UnknownKind::Choice : UnknownKind::Data,
                                   "printf", {call.build.u32(call.site())});
}

Result fence(const HandledCall& call) {
  call.build.emit(
      {.op = Op::Fence, .reach = static_cast<ir::MemoryScope>(call.variant), .site = call.site()});
  return kNoValue;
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
      {fence, ir::mode(ir::MemoryScope::Device)});
  table["__nvvm_fence_sc_cluster"] = {fence, ir::mode(ir::MemoryScope::Cluster)};
  table["__nvvm_membar_cta"] = {fence, ir::mode(ir::MemoryScope::Block)};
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
  table["malloc"] = {ownValue, ir::mode(UnknownKind::Data)};
  add(table, {"clock", "clock64", "__nvvm_read_ptx_sreg_clock", "__nvvm_read_ptx_sreg_clock64"},
      {ownValue, ir::mode(UnknownKind::Clock)});
  add(table, {"printf", "vprintf"}, {print});
  table["__ldg"] = {cachedLoad};
  add(table, {"__ldcg", "__ldcv"}, {uncachedLoad});
  table["__smemlint_lost"] = {lostValue};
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
